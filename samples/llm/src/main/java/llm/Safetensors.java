package llm;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.annotations.SerializedName;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Maps the tensors of a safetensors file: the length of a header, that header in JSON, and then the data. The tensors
 * stay valid after it is closed.
 */
final class Safetensors implements Tensor.Source, Closeable {
    /** The format's own limit. */
    private static final long LONGEST_HEADER = 100_000_000;
    private static final Gson GSON = new Gson();

    private final Path file;
    private final FileChannel channel;
    private final JsonObject header;
    private final long dataStart;

    private record Entry(String dtype, int[] shape, @SerializedName("data_offsets") long[] offsets) {
    }

    Safetensors(Path file) throws IOException {
        this.file = file;
        channel = FileChannel.open(file);
        try {
            long length = map(0, Long.BYTES, "the header").getLong();
            if (length < 0 || length > LONGEST_HEADER) {
                throw ModelException.damaged(file, "it does not start as a safetensors file does");
            }
            header = parse(StandardCharsets.UTF_8.decode(map(Long.BYTES, length, "the header")).toString());
            dataStart = Long.BYTES + length;
        } catch (ModelException e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public Tensor find(String name, int... shape) {
        Entry entry = entryOf(name);
        if (!Arrays.equals(entry.shape, shape)) {
            throw new ModelException(file + " does not fit config.json: " + name + " has the shape "
                    + Arrays.toString(entry.shape) + " rather than " + Arrays.toString(shape) + ".");
        }
        long count = Arrays.stream(shape).asLongStream().reduce(1, Math::multiplyExact);
        return switch (entry.dtype) {
            case "BF16" -> new Tensor.OfBFloat16(dataOf(name, entry, count * Short.BYTES).asShortBuffer());
            case "F16" -> new Tensor.OfHalf(dataOf(name, entry, count * Short.BYTES).asShortBuffer());
            case "F32" -> new Tensor.OfFloat(dataOf(name, entry, count * Float.BYTES).asFloatBuffer());
            default -> throw new ModelException(file + " has " + name + " as " + entry.dtype
                    + ", and this sample reads BF16, F16 and F32.");
        };
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private JsonObject parse(String text) {
        try {
            return JsonParser.parseString(text).getAsJsonObject();
        } catch (JsonParseException | IllegalStateException e) {
            throw ModelException.damaged(file, "its header is not a JSON object");
        }
    }

    private Entry entryOf(String name) {
        if (!header.has(name)) {
            throw new ModelException(file + " does not fit config.json: it has no tensor " + name + ".");
        }
        Entry entry;
        try {
            entry = GSON.fromJson(header.get(name), Entry.class);
        } catch (JsonParseException | IllegalArgumentException e) {
            entry = null;
        }
        if (entry == null || entry.dtype == null || entry.offsets == null || entry.offsets.length != 2) {
            throw ModelException.damaged(file, "its header does not describe " + name);
        }
        return entry;
    }

    private ByteBuffer dataOf(String name, Entry entry, long bytes) {
        if (entry.offsets[0] < 0 || entry.offsets[1] - entry.offsets[0] != bytes || dataStart + entry.offsets[0] < 0) {
            throw ModelException.damaged(file, "the offsets of " + name + " do not fit its shape");
        }
        if (bytes > Integer.MAX_VALUE) {
            throw new ModelException(file + " has " + name + " of over 2 GB, which is more than this sample maps.");
        }
        return map(dataStart + entry.offsets[0], bytes, name);
    }

    private ByteBuffer map(long start, long bytes, String what) {
        try {
            if (start > channel.size() - bytes) {
                throw ModelException.damaged(file, "its " + channel.size() + " bytes end before " + what + " does");
            }
            return channel.map(FileChannel.MapMode.READ_ONLY, start, bytes).order(ByteOrder.LITTLE_ENDIAN);
        } catch (IOException e) {
            throw new ModelException(file + " cannot be mapped: " + e.getMessage(), e);
        }
    }
}
