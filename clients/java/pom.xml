<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.relay</groupId>
    <artifactId>relay-bundles</artifactId>
    <version>1.0.0-SNAPSHOT</version>
    <relativePath>../../bundles/pom.xml</relativePath>
  </parent>
  <artifactId>relay-client</artifactId>
  <description>Publishes rows to a relay from any Java program</description>
  <properties>
    <bundle.name>dev.relay.client.publisher</bundle.name>
  </properties>
  <dependencies>
    <dependency><groupId>dev.relay</groupId><artifactId>relay-protocol</artifactId></dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <!-- One jar that needs no other, for programs that are built without Maven. -->
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>shade</goal></goals>
            <configuration>
              <outputFile>${project.build.directory}/relay-client.jar</outputFile>
              <relocations>
                <relocation><pattern>com.fasterxml</pattern><shadedPattern>dev.relay.shaded</shadedPattern></relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/services/**</exclude>
                    <exclude>META-INF/versions/**</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
