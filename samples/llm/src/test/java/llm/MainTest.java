package llm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the program as a user does, on the tiny model and on a hub of its own. */
class MainTest {
    private static final Path TINY = ReferenceTest.RESOURCES.resolve("tiny");
    private static final List<String> FILES = List.of("config.json", "tokenizer.json", "model.safetensors");

    @TempDir
    Path folder;
    private volatile boolean cutsDownloads;

    /** Gives what the program has printed to the standard error. */
    private static String run(int status, String... arguments) {
        PrintStream original = System.err;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setErr(new PrintStream(printed, true, StandardCharsets.UTF_8));
        try {
            assertEquals(status, Main.run(arguments), printed::toString);
        } finally {
            System.setErr(original);
        }
        String text = printed.toString(StandardCharsets.UTF_8);
        assertFalse(text.contains("\tat "), text);
        return text;
    }

    private static void assertSays(String expected, String printed) {
        assertTrue(printed.contains(expected), printed);
    }

    /** Runs a copy of the model, in which one file is changed or, for null, missing. */
    private String runWith(String name, UnaryOperator<String> change) throws IOException {
        Path copy = Files.createTempDirectory(folder, "model");
        for (String file : FILES) {
            String bytes = Files.readString(TINY.resolve(file), StandardCharsets.ISO_8859_1);
            String changed = file.equals(name) ? change.apply(bytes) : bytes;
            if (changed != null) {
                Files.writeString(copy.resolve(file), changed, StandardCharsets.ISO_8859_1);
            }
        }
        return run(1, "--model", copy.toString());
    }

    @Test
    void missingAndDamagedFilesAreNamed() throws IOException {
        for (String file : FILES) {
            assertSays(file + " is missing", runWith(file, bytes -> null));
            assertSays(file + " is damaged", runWith(file, bytes -> ""));
            assertSays(file + " is damaged", runWith(file, bytes -> bytes.substring(0, bytes.length() / 2)));
            assertSays(file + " is damaged", runWith(file, bytes -> "<html>Please log in</html>"));
            assertSays(file + " is damaged", runWith(file, bytes -> bytes.replaceFirst("\\{", "[")));
        }
        assertSays("do not fit its shape", runWith("model.safetensors", bytes -> bytes.replace("[0,", "[2,")));
    }

    @Test
    void otherModelsAreTurnedDown() throws IOException {
        assertSays("model_type \"gpt2\"", runWith("config.json", json -> json.replace("\"llama\"", "\"gpt2\"")));
        assertSays("has the shape [40, 24] rather than [41, 24]",
                runWith("config.json", json -> json.replace(": 40", ": 41")));
        assertSays("as F64", runWith("model.safetensors", bytes -> bytes.replace("\"F32\"", "\"F64\"")));
    }

    @Test
    void badArgumentsAreExplained() {
        assertSays("neither a folder", run(1, "--model", "../nowhere"));
        assertSays("room for 256", run(1, "--model", TINY.toString(), "--tokens", "2147483647"));
        assertSays("at least 1", run(1, "--model", TINY.toString(), "--tokens", "0"));
        assertSays("The prompt is empty", run(1, "--model", TINY.toString(), ""));
        assertSays("does not know ChatML", run(1, "--model", TINY.toString(), "--chat"));
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            byte[] bytes = Files.readAllBytes(TINY.resolve(Path.of(exchange.getRequestURI().getPath()).getFileName()));
            exchange.sendResponseHeaders(200, bytes.length);
            exchange.getResponseBody().write(bytes, 0, cutsDownloads ? bytes.length / 2 : bytes.length);
            exchange.getResponseBody().flush();
        }
    }

    private String runByName(int status, HttpServer hub, String name) {
        return run(status, "--hub", "http://127.0.0.1:" + hub.getAddress().getPort(), "--cache", folder.toString(),
                "--model", name, "--tokens", "24", "Plain Java, größer");
    }

    @Test
    void aModelIsDownloadedWholeAndOnce() throws IOException {
        HttpServer hub = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        hub.createContext("/tests/tiny/resolve/main/", this::serve);
        hub.start();
        try {
            assertSays("does not exist", runByName(1, hub, "tests/other"));
            cutsDownloads = true;
            assertSays("cannot be downloaded", runByName(1, hub, "tests/tiny"));
            try (Stream<Path> left = Files.list(folder.resolve("tests/tiny"))) {
                assertEquals(List.of(), left.toList());
            }
            cutsDownloads = false;
            String printed = runByName(0, hub, "tests/tiny");
            assertSays("Downloading model.safetensors: 100%", printed);
            assertSays("tokens per second", printed);
            assertFalse(runByName(0, hub, "tests/tiny").contains("Downloading"));
        } finally {
            hub.stop(0);
        }
    }
}
