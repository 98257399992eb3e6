import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.TreeSet;
import org.apache.pinot.client.Connection;
import org.apache.pinot.client.ConnectionFactory;

/**
 * Finds brokers through the ZooKeeper path in its argument. It sends each line of its input thirty
 * times, and prints the brokers that answered, and the errors, as a JSON list.
 */
public class Finder {
  public static void main(String[] arguments) throws Exception {
    PrintStream outcomes = System.out;
    System.setOut(System.err); // The client's libraries log to it.
    Connection connection = ConnectionFactory.fromZookeeper(arguments[0]);
    var lines = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = lines.readLine()) != null; ) {
      TreeSet<String> found = new TreeSet<>();
      for (int turn = 0; turn < 30; turn++) {
        try {
          found.add('"' + connection.execute(line).getBrokerResponse().getBrokerId() + '"');
        } catch (RuntimeException error) {
          error.printStackTrace();
          found.add("\"error\"");
        }
      }
      outcomes.println(found);
    }
  }
}
