<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.kernlift</groupId>
  <artifactId>kernlift</artifactId>
  <version>0.1.0</version>
  <name>Kernlift</name>
  <description>Runs plain Java kernels on OpenCL devices, with Java's answers and exceptions.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <root.dir>${project.basedir}/..</root.dir>
    <!-- CMake's build folder, which scripts/build fills before it calls Maven. -->
    <native.dir>${root.dir}/build/release</native.dir>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.11.4</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${root.dir}/build/java</directory>
    <testSourceDirectory>${root.dir}/tests/java</testSourceDirectory>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>${native.dir}/native</directory>
        <targetPath>dev/kernlift/native/linux-x86_64</targetPath>
        <includes>
          <include>libkernlift.so</include>
        </includes>
      </resource>
      <resource>
        <directory>${root.dir}</directory>
        <targetPath>META-INF</targetPath>
        <includes>
          <include>LICENSE</include>
        </includes>
      </resource>
    </resources>

    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
        <configuration>
          <overwrite>true</overwrite>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <release>11</release>
          <testRelease>17</testRelease>
          <proc>none</proc>
          <compilerArgs>
            <arg>-Xlint:all</arg>
            <arg>-Werror</arg>
            <!-- Each concatenation through invokedynamic would add milliseconds to a program's first launch. -->
            <arg>-XDstringConcat=inline</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
        <configuration>
          <outputDirectory>${root.dir}/build</outputDirectory>
          <forceCreation>true</forceCreation>
          <archive>
            <manifest>
              <mainClass>dev.kernlift.internal.cli.Main</mainClass>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
            <manifestEntries>
              <Automatic-Module-Name>dev.kernlift</Automatic-Module-Name>
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.2</version>
        <executions>
          <!-- Tests start other JVMs on the packaged jar, so they run after it is made. -->
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
          </execution>
        </executions>
        <configuration>
          <failIfNoTests>true</failIfNoTests>
          <workingDirectory>${root.dir}</workingDirectory>
          <systemPropertyVariables>
            <test.root>${root.dir}</test.root>
            <test.nativeDir>${native.dir}</test.nativeDir>
            <test.jar>${root.dir}/build/kernlift.jar</test.jar>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.1.3</version>
      </plugin>
    </plugins>
    <finalName>kernlift</finalName>
  </build>
</project>
