import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.services.ServiceStartable;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/**
 * Hosts many ZooKeepers and Pinot roles in one JVM, until its input closes. Each line of input is a
 * class or "zookeeper", a space, and a config file. A file "started" or "failed" appears beside it.
 * With "stop" for the class, the role of that file is stopped as its shutdown hook would stop it.
 */
public class Roles {
  static final Map<Path, ServiceStartable> running = new ConcurrentHashMap<>();

  static void start(String starter, Path file) throws Exception {
    if (starter.equals("stop")) {
      running.remove(file).stop();
      return;
    }
    Properties properties = new Properties();
    properties.load(Files.newBufferedReader(file));
    if (starter.equals("zookeeper")) {
      int port = Integer.parseInt(properties.getProperty("clientPort"));
      var data = file.resolveSibling("data").toFile();
      // ZooKeeper is not made for several servers in one JVM, and they share static state.
      synchronized (Roles.class) {
        ServerCnxnFactory.createFactory(new InetSocketAddress(port), 500)
            .startup(new ZooKeeperServer(data, data, 2000));
      }
      return;
    }
    Map<String, Object> settings = new HashMap<>();
    properties.forEach((key, value) -> settings.put((String) key, value));
    var role = (ServiceStartable) Class.forName(starter).getConstructor().newInstance();
    role.init(new PinotConfiguration(settings));
    role.start();
    running.put(file, role);
  }

  static void startAndTell(String starter, Path file) {
    String outcome = "started";
    try {
      start(starter, file);
    } catch (Throwable failure) {
      failure.printStackTrace();
      outcome = "failed";
    }
    file.resolveSibling(outcome).toFile().mkdir();
  }

  public static void main(String[] arguments) throws Exception {
    var lines = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = lines.readLine()) != null; ) {
      String[] words = line.split(" ", 2);
      new Thread(() -> startAndTell(words[0], Path.of(words[1]))).start();
    }
    Runtime.getRuntime().halt(0);
  }
}
