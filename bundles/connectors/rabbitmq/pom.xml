<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.relay</groupId>
    <artifactId>relay-bundles</artifactId>
    <version>1.0.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>relay-rabbitmq</artifactId>
  <description>RabbitMQ, in and out</description>
  <properties>
    <bundle.name>dev.relay.connector.rabbitmq</bundle.name>
  </properties>
  <dependencies>
    <dependency><groupId>dev.relay</groupId><artifactId>relay-api</artifactId></dependency>
    <dependency><groupId>com.rabbitmq</groupId><artifactId>amqp-client</artifactId><version>5.38.0</version></dependency>
  </dependencies>
</project>
