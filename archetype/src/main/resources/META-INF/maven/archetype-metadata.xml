<?xml version="1.0" encoding="UTF-8"?>
<archetype-descriptor name="relay-feed-handler" xmlns="https://maven.apache.org/plugins/maven-archetype-plugin/archetype-descriptor/1.1.0">
  <fileSets>
    <fileSet filtered="true" packaged="true" encoding="UTF-8"><directory>src/main/java</directory></fileSet>
    <fileSet filtered="true" packaged="true" encoding="UTF-8"><directory>src/test/java</directory></fileSet>
    <fileSet encoding="UTF-8"><directory>src/main/feature</directory></fileSet>
  </fileSets>
</archetype-descriptor>
