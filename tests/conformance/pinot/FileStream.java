import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.pinot.spi.stream.*;

/**
 * A stream for realtime tables that needs no Kafka. Partition n is the file n in the folder that
 * `stream.file.folder` names, and each whole line is a message.
 */
public class FileStream extends StreamConsumerFactory {
  record Lines(List<String> all, int first) implements MessageBatch<byte[]> {
    public int getMessageCount() {
      return all.size() - first;
    }

    public StreamMessage<byte[]> getStreamMessage(int index) {
      int line = first + index;
      var metadata =
          new StreamMessageMetadata.Builder()
              .setOffset(new LongMsgOffset(line), new LongMsgOffset(line + 1))
              .setRecordIngestionTimeMs(System.currentTimeMillis());
      return new BytesStreamMessage(
          all.get(line).getBytes(StandardCharsets.UTF_8), metadata.build());
    }

    public StreamPartitionMsgOffset getOffsetOfNextBatch() {
      return new LongMsgOffset(all.size());
    }

    public long getSizeInBytes() {
      return 0;
    }
  }

  class Partition implements StreamMetadataProvider, PartitionGroupConsumer {
    final Path folder = Path.of(_streamConfig.getStreamConfigsMap().get("stream.file.folder"));
    final int number;

    Partition(int number) {
      this.number = number;
    }

    List<String> lines() {
      try {
        String text = Files.readString(folder.resolve(Integer.toString(number)));
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }

    public int fetchPartitionCount(long timeout) {
      return folder.toFile().list().length;
    }

    public StreamPartitionMsgOffset fetchStreamPartitionOffset(OffsetCriteria which, long timeout) {
      return new LongMsgOffset(which.isSmallest() ? 0 : lines().size());
    }

    public MessageBatch<byte[]> fetchMessages(StreamPartitionMsgOffset start, int timeout) {
      LockSupport.parkNanos(100_000_000);
      return new Lines(lines(), (int) ((LongMsgOffset) start).getOffset());
    }

    public boolean supportsOffsetLag() {
      return false;
    }

    public void close() {}
  }

  public StreamMetadataProvider createPartitionMetadataProvider(String client, int partition) {
    return new Partition(partition);
  }

  public StreamMetadataProvider createStreamMetadataProvider(String client) {
    return new Partition(0);
  }

  public PartitionGroupConsumer createPartitionGroupConsumer(
      String client, PartitionGroupConsumptionStatus status) {
    return new Partition(status.getStreamPartitionGroupId());
  }
}
