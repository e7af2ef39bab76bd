<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.relay</groupId>
    <artifactId>relay-parent</artifactId>
    <version>1.0.0-SNAPSHOT</version>
  </parent>
  <artifactId>relay-benchmarks</artifactId>
  <description>Drives the real distribution over TCP. benchmarks/run runs it; the build only compiles it.</description>

  <dependencies>
    <dependency><groupId>dev.relay</groupId><artifactId>relay-itests</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>dev.relay</groupId><artifactId>relay-center-library</artifactId></dependency>
    <dependency><groupId>org.jspecify</groupId><artifactId>jspecify</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>osgi.annotation</artifactId><scope>provided</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>shade</goal></goals>
            <configuration>
              <outputFile>${project.build.directory}/benchmarks.jar</outputFile>
              <filters>
                <filter><artifact>*:*</artifact><excludes><exclude>META-INF/**</exclude></excludes></filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
