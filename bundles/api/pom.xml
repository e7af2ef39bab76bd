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
</project>
