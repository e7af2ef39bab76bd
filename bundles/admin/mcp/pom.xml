<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.relay</groupId>
    <artifactId>relay-bundles</artifactId>
    <version>1.0.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>relay-mcp</artifactId>
  <description>The administration tools over the Model Context Protocol</description>

  <properties>
    <bundle.name>dev.relay.admin.mcp</bundle.name>
  </properties>

  <dependencies>
    <dependency><groupId>dev.relay</groupId><artifactId>relay-http</artifactId></dependency>
  </dependencies>
</project>
