<?xml version="1.0" encoding="UTF-8"?>
<property-edits xmlns="http://karaf.apache.org/tools/property-edits/1.0.0">
  <edits>
    <!-- Else a feature that satisfies an optional import of Netty, say, would restart the socket feed. -->
    <edit><file>org.apache.karaf.features.cfg</file><operation>put</operation><key>autoRefresh</key><value>false</value></edit>
  </edits>
</property-edits>
