<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.relay</groupId>
    <artifactId>relay-parent</artifactId>
    <version>1.0.0-SNAPSHOT</version>
  </parent>
  <artifactId>relay-archetype</artifactId>
  <description>Generates a feed handler with its tests, feature and KAR</description>

  <build>
    <resources>
      <resource><directory>src/main/resources</directory><filtering>true</filtering></resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <configuration>
          <!-- Only %%name%% is filled in now; the rest is for the archetype plugin. -->
          <useDefaultDelimiters>false</useDefaultDelimiters>
          <delimiters><delimiter>%%</delimiter></delimiters>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
