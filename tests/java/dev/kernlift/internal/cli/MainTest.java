package dev.kernlift.internal.cli;

import static dev.kernlift.testing.TextAssertions.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "--json | a command is missing; the commands are devices, doctor",
        "docter | unknown command docter; the commands are devices, doctor",
        "devices --jsno | kernlift devices: unknown option --jsno",
        "DEVICES gpu | unexpected argument gpu",
        "doctor --timeout | --timeout needs a value",
        "doctor --timeout=0 | whole seconds from 1 to 999999, not \"0\"",
        "doctor --timeout 99999999999999999999 | whole seconds",
    })
    void refusesBadUsage(String line, String message) {
        assertEquals(Command.BAD_USAGE, run(line));
        assertContains(err.toString(), message, "Usage: java -jar kernlift.jar");
        assertEquals("", out.toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "doctor --timeout --json | --timeout needs a value",
        "explain Absent --json | there is no class Absent",
    })
    void aScriptThatAsksForJsonGetsItsMistakeInJson(String line, String message) {
        assertEquals(Command.BAD_USAGE, run(line));
        assertContains(err.toString(), message);
        assertTrue(out.toString().startsWith("{\n  \"error\": \"" + message), out.toString());
    }

    @ParameterizedTest
    @CsvSource({"--help, devices [--json]", "help, doctor [--json]", "doctor -h, jar doctor [", "help doctor, doctor [",
        "--version, Kernlift"})
    void helps(String line, String text) {
        assertEquals(Command.SUCCESS, run(line));
        assertContains(out.toString(), text);
        assertEquals("", err.toString());
    }

    @Test
    void takesOptionsInAnyOrderAndForm() throws UsageException {
        Arguments arguments = new Arguments(List.of("--path=a=b", "Name", "--JSON", "-t", "x y"));
        assertTrue(arguments.flag("--json"));
        assertEquals(Optional.of("a=b"), arguments.option("--path"));
        assertEquals(Optional.of("x y"), arguments.option("--time", "-t"));
        assertEquals(Optional.empty(), arguments.option("--other"));
        assertEquals("Name", arguments.operand("CLASS"));
        arguments.finish();
    }

    @Test
    void writesJson() {
        assertEquals("""
                {
                  "a\\"": [
                    1,
                    "\\u0000\\n\\\\\\u00e9\\ud83d"
                  ],
                  "b": [],
                  "c": null
                }""", new Json().put("a\"", List.of(1, "\0\n\\\u00e9\ud83d")).put("b", List.of())
                        .put("c", null).toString());
    }

    private int run(String line) {
        return Main.run(List.of(line.split(" ")), new PrintStream(out, true), new PrintStream(err, true));
    }
}
