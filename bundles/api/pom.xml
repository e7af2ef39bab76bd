<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.relay</groupId>
    <artifactId>relay-bundles</artifactId>
    <version>1.0.0-SNAPSHOT</version>
  </parent>
  <artifactId>relay-api</artifactId>
  <description>Events and plugin interfaces: what a vendor compiles against</description>

  <properties>
    <bundle.name>dev.relay.api</bundle.name>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.11.2</version>
        <configuration>
          <doclint>all,-missing</doclint>
          <quiet>true</quiet>
          <doctitle>The Relay plugin API</doctitle>
          <bottom>Apache License 2.0</bottom>
        </configuration>
        <executions><execution><phase>prepare-package</phase><goals><goal>javadoc-no-fork</goal></goals></execution></executions>
      </plugin>
    </plugins>
  </build>
</project>
