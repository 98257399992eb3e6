<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cuvee</groupId>
  <artifactId>pinot-conformance</artifactId>
  <version>0</version>
  <dependencyManagement>
    <dependencies>
      <!-- So that Pinot's libraries have the versions that it was built with. -->
      <dependency>
        <groupId>org.apache.pinot</groupId>
        <artifactId>pinot</artifactId>
        <version>1.5.1</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>
  <dependencies>
    <dependency>
      <groupId>org.apache.pinot</groupId>
      <artifactId>pinot-tools</artifactId>
      <version>1.5.1</version>
      <exclusions>
        <!-- It needs a repository other than Maven Central. -->
        <exclusion>
          <groupId>org.apache.pinot</groupId>
          <artifactId>pinot-confluent-avro</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
