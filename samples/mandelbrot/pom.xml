<?xml version="1.0" encoding="UTF-8"?>
<!-- Run with: mvn -q compile exec:exec [-Dwidth=640]. Check the kernel with: mvn verify -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.kernlift.samples</groupId>
  <artifactId>mandelbrot</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <width>1600</width>
    <picture>target/mandelbrot.png</picture>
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
        <!-- Names Kernlift's jar for the check below. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>properties</goal>
            </goals>
          </execution>
        </executions>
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
            <argument>mandelbrot.Main</argument>
            <argument>${width}</argument>
            <argument>${picture}</argument>
          </arguments>
        </configuration>
        <executions>
          <execution>
            <id>check-kernels</id>
            <phase>verify</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <arguments combine.self="override">
                <argument>-jar</argument>
                <argument>${dev.kernlift:kernlift:jar}</argument>
                <argument>check</argument>
                <argument>${project.build.outputDirectory}</argument>
                <argument>--source-path=${project.build.sourceDirectory}</argument>
                <argument>--class-path</argument>
                <classpath/>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
