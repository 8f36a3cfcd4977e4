<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the Checkstyle that scripts/lint fetches. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.kernlift</groupId>
  <artifactId>kernlift-lint</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>com.puppycrawl.tools</groupId>
      <artifactId>checkstyle</artifactId>
      <!-- The last version that runs on Java 17. -->
      <version>12.3.1</version>
    </dependency>
  </dependencies>
</project>
