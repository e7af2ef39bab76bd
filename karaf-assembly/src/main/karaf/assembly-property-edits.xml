<?xml version="1.0" encoding="UTF-8"?>
<property-edits xmlns="http://karaf.apache.org/tools/property-edits/1.0.0">
  <edits>
    <!-- Else a feature that satisfies an optional import of Netty, say, would restart the socket feed. -->
    <edit><file>org.apache.karaf.features.cfg</file><operation>put</operation><key>autoRefresh</key><value>false</value></edit>
    <!-- Kafka's client logs its whole configuration, and every attempt to connect. The feed or Center reports what matters. -->
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.logger.kafka.name</key><value>org.apache.kafka</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.logger.kafka.level</key><value>ERROR</value></edit>
  </edits>
</property-edits>
