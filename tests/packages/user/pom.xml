<?xml version="1.0" encoding="UTF-8"?>
<!-- scripts/test-packages copies this project out of the checkout, and adds the sources of samples/matmul. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>user</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- minimizeJar cannot read the classes of the newest Java. The Gradle build compiles for each JDK. -->
    <maven.compiler.release>11</maven.compiler.release>
  </properties>

  <repositories>
    <repository>
      <id>kernlift</id>
      <url>${repository}</url>
      <releases><checksumPolicy>${checksums}</checksumPolicy></releases>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>dev.kernlift</groupId>
      <artifactId>${artifact}</artifactId>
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
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.2</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>shade</goal></goals>
            <configuration>
              <outputFile>${project.build.directory}/shaded.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <minimizeJar>true</minimizeJar>
              <entryPoints><entryPoint>matmul.User</entryPoint></entryPoints>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <manifestEntries>
                    <Main-Class>matmul.User</Main-Class>
                    <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
        </configuration>
        <executions>
          <execution>
            <id>class-path</id>
            <phase>verify</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <commandlineArgs>@class-path.options -classpath %classpath matmul.User 64</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>module-path</id>
            <phase>verify</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <arguments>
                <argument>@module-path.options</argument>
                <argument>--module-path</argument>
                <modulepath/>
                <argument>--module=matmul/matmul.User</argument>
                <argument>64</argument>
              </arguments>
            </configuration>
          </execution>
          <execution>
            <id>shaded</id>
            <phase>verify</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <commandlineArgs>-jar target/shaded.jar 64</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
