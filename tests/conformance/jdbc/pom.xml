<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cuvee</groupId>
  <artifactId>jdbc-conformance</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.pinot</groupId>
      <artifactId>pinot-jdbc-client</artifactId>
      <version>1.5.1</version>
    </dependency>
  </dependencies>
</project>
