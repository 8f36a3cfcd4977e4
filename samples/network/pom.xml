<?xml version="1.0" encoding="UTF-8"?>
<!-- Run with: mvn -q compile exec:exec [-Dbatch=512 -Depochs=5] -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.kernlift.samples</groupId>
  <artifactId>network</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <batch>16384</batch>
    <epochs>25</epochs>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.kernlift</groupId>
      <artifactId>kernlift</artifactId>
      <version>0.1.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <arguments>
            <!-- Without it, Java 24 and later warn about every JNI library. -->
            <argument>--enable-native-access=ALL-UNNAMED</argument>
            <argument>-classpath</argument>
            <classpath/>
            <argument>network.Main</argument>
            <argument>${batch}</argument>
            <argument>${epochs}</argument>
          </arguments>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
