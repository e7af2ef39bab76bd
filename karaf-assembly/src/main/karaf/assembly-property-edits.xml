<?xml version="1.0" encoding="UTF-8"?>
<property-edits xmlns="http://karaf.apache.org/tools/property-edits/1.0.0">
  <edits>
    <!-- Else a feature that satisfies an optional import of Netty, say, would restart the socket feed. -->
    <edit><file>org.apache.karaf.features.cfg</file><operation>put</operation><key>autoRefresh</key><value>false</value></edit>
    <!-- Kafka's client logs its whole configuration, and every attempt to connect. The feed or Center reports what matters. -->
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.logger.kafka.name</key><value>org.apache.kafka</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.logger.kafka.level</key><value>ERROR</value></edit>
    <!-- Who changed what is kept outside data/, which Karaf's clean erases. -->
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.logger.changes.name</key><value>dev.relay.changes</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.logger.changes.level</key><value>INFO</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.logger.changes.appenderRef.Changes.ref</key><value>Changes</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.appender.changes.type</key><value>RollingFile</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.appender.changes.name</key><value>Changes</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.appender.changes.createOnDemand</key><value>true</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.appender.changes.fileName</key><value>${karaf.base}/log/changes.log</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.appender.changes.filePattern</key><value>${karaf.base}/log/changes.log.%i</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.appender.changes.layout.type</key><value>PatternLayout</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.appender.changes.layout.pattern</key><value>%d{ISO8601} %m%n</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.appender.changes.policy.type</key><value>SizeBasedTriggeringPolicy</value></edit>
    <edit><file>org.ops4j.pax.logging.cfg</file><operation>put</operation><key>log4j2.appender.changes.policy.size</key><value>8MB</value></edit>
  </edits>
</property-edits>
