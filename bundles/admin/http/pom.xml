<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.relay</groupId>
    <artifactId>relay-bundles</artifactId>
    <version>1.0.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>relay-http</artifactId>
  <description>The HTTP server, its access rules and the tools that the console and MCP share</description>

  <properties>
    <bundle.name>dev.relay.admin.http</bundle.name>
  </properties>

  <dependencies>
    <dependency><groupId>dev.relay</groupId><artifactId>relay-view</artifactId></dependency>
    <dependency><groupId>io.netty</groupId><artifactId>netty-codec-http</artifactId></dependency>
  </dependencies>
</project>
