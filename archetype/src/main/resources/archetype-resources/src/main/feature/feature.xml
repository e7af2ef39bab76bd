<?xml version="1.0" encoding="UTF-8"?>
<features name="${project.artifactId}-${project.version}" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="${project.artifactId}" version="${project.version}">
    <feature>relay</feature>
    <!-- List the libraries that the handler needs here too. -->
    <bundle>mvn:${project.groupId}/${project.artifactId}/${project.version}</bundle>
  </feature>
</features>
