import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Sends each line of its input to the JDBC URL in its argument, and prints what came of it as JSON.
 * The lines "tables" and "columns TABLE" ask for metadata.
 */
public class Probe {
  static List<List<Object>> rowsOf(ResultSet results) throws SQLException {
    List<List<Object>> rows = new ArrayList<>();
    while (results.next()) {
      List<Object> row = new ArrayList<>();
      for (int column = 1; column <= results.getMetaData().getColumnCount(); column++) {
        row.add(results.getObject(column));
      }
      rows.add(row);
    }
    return rows;
  }

  static ResultSet send(Connection connection, String line) throws SQLException {
    if (line.equals("tables")) {
      return connection.getMetaData().getTables(null, null, null, null);
    }
    if (line.startsWith("columns ")) {
      return connection.getMetaData().getColumns(null, null, line.split(" ")[1], null);
    }
    return connection.createStatement().executeQuery(line);
  }

  static Map<String, Object> ask(Connection connection, String line) {
    try {
      return Map.of("rows", rowsOf(send(connection, line)));
    } catch (SQLException error) {
      return Map.of("error", error + ": " + error.getCause());
    }
  }

  public static void main(String[] arguments) throws Exception {
    PrintStream outcomes = System.out;
    System.setOut(System.err); // The driver's libraries log to it.
    Class.forName("org.apache.pinot.client.PinotDriver");
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (Connection connection = DriverManager.getConnection(arguments[0])) {
      for (String line; (line = lines.readLine()) != null; ) {
        outcomes.println(new ObjectMapper().writeValueAsString(ask(connection, line)));
      }
    }
  }
}
