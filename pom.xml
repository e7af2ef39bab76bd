<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.relay</groupId>
  <artifactId>relay-parent</artifactId>
  <version>1.0.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>An open real-time data relay, hosted in Apache Karaf</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <modules>
    <module>bundles</module>
    <module>clients/center</module>
    <module>testkit</module>
    <module>archetype</module>
    <module>features</module>
    <module>karaf-assembly</module>
    <module>itests</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <karaf.version>4.4.10</karaf.version>
    <netty.version>4.2.21.Final</netty.version>
    <jackson.version>2.23.0</jackson.version>
    <fastcsv.version>4.4.0</fastcsv.version>
    <slf4j.version>2.0.17</slf4j.version>
    <pax.exam.version>4.14.0</pax.exam.version>
    <!-- Off: checks that object to plain JDK idioms, or that would have us depend on annotations. -->
    <!-- -Dwarnings=-g lists the warnings of every module, where the default stops at the first. -->
    <warnings>-Werror</warnings>
    <errorprone>-Xplugin:ErrorProne -Xep:StringSplitter:OFF -Xep:EnumOrdinal:OFF -Xep:AddressSelection:OFF -Xep:JavaInstantGetSecondsGetNano:OFF -Xep:UnsafeFinalization:OFF -Xep:InlineMeSuggester:OFF -Xep:AnnotateFormatMethod:OFF</errorprone>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-api</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-host</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-protocol</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-journal</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-core</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-socket</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-center-link</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-ami-link</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-center-library</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-center</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-shell</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-formats</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-transform</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-check</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-file</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-deploy</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.relay</groupId><artifactId>relay-testkit</artifactId><version>${project.version}</version></dependency>

      <dependency><groupId>org.junit</groupId><artifactId>junit-bom</artifactId><version>5.14.5</version><type>pom</type><scope>import</scope></dependency>
      <dependency><groupId>io.netty</groupId><artifactId>netty-bom</artifactId><version>${netty.version}</version><type>pom</type><scope>import</scope></dependency>
      <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-core</artifactId><version>${jackson.version}</version></dependency>
      <dependency><groupId>de.siegmar</groupId><artifactId>fastcsv</artifactId><version>${fastcsv.version}</version></dependency>
      <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>${slf4j.version}</version></dependency>
      <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>${slf4j.version}</version></dependency>
      <dependency><groupId>org.jspecify</groupId><artifactId>jspecify</artifactId><version>1.0.0</version></dependency>
      <dependency><groupId>org.osgi</groupId><artifactId>osgi.core</artifactId><version>8.0.0</version></dependency>
      <dependency><groupId>org.osgi</groupId><artifactId>osgi.annotation</artifactId><version>8.1.0</version></dependency>
      <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.service.component.annotations</artifactId><version>1.5.1</version></dependency>
      <dependency><groupId>org.assertj</groupId><artifactId>assertj-core</artifactId><version>3.27.7</version></dependency>
      <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId><version>4.3.0</version></dependency>
      <dependency>
        <groupId>org.apache.karaf.shell</groupId><artifactId>org.apache.karaf.shell.core</artifactId><version>${karaf.version}</version>
        <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin><artifactId>maven-clean-plugin</artifactId><version>3.5.0</version></plugin>
        <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
        <plugin><artifactId>maven-jar-plugin</artifactId><version>3.4.2</version></plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.0</version>
          <configuration><createDependencyReducedPom>false</createDependencyReducedPom></configuration>
        </plugin>
        <plugin><artifactId>maven-install-plugin</artifactId><version>3.1.4</version></plugin>
        <plugin><artifactId>maven-failsafe-plugin</artifactId><version>3.5.4</version></plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <redirectTestOutputToFile>true</redirectTestOutputToFile>
            <systemPropertyVariables>
              <junit.jupiter.execution.timeout.default>120s</junit.jupiter.execution.timeout.default>
            </systemPropertyVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <configuration>
            <showWarnings>true</showWarnings>
            <compilerArgs>
              <arg>${warnings}</arg>
              <arg>-XDcompilePolicy=simple</arg>
              <arg>--should-stop=ifError=FLOW</arg>
              <arg>${errorprone} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.relay -XepOpt:NullAway:ExcludedFieldAnnotations=org.apache.karaf.shell.api.action.lifecycle.Reference,org.apache.karaf.shell.api.action.Argument</arg>
            </compilerArgs>
            <annotationProcessorPaths>
              <path><groupId>com.google.errorprone</groupId><artifactId>error_prone_core</artifactId><version>2.42.0</version></path>
              <path><groupId>com.uber.nullaway</groupId><artifactId>nullaway</artifactId><version>0.14.4</version></path>
            </annotationProcessorPaths>
          </configuration>
          <executions>
            <execution>
              <id>default-testCompile</id>
              <configuration>
                <compilerArgs combine.self="override">
                  <arg>${warnings}</arg>
                  <arg>-XDcompilePolicy=simple</arg>
                  <arg>--should-stop=ifError=FLOW</arg>
                  <arg>${errorprone} -Xep:NullAway:OFF -XepOpt:NullAway:AnnotatedPackages=dev.relay</arg>
                </compilerArgs>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <groupId>org.apache.karaf.tooling</groupId>
          <artifactId>karaf-maven-plugin</artifactId>
          <version>${karaf.version}</version>
          <extensions>true</extensions>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <java><palantirJavaFormat><version>2.103.0</version></palantirJavaFormat></java>
        </configuration>
        <executions>
          <execution><goals><goal>check</goal></goals></execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
