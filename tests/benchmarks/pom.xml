<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the peer that scripts/bench fetches. Nothing that Kernlift ships depends on it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.kernlift</groupId>
  <artifactId>kernlift-benchmark-peers</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>com.aparapi</groupId>
      <artifactId>aparapi</artifactId>
      <version>3.0.2</version>
    </dependency>
  </dependencies>
</project>
