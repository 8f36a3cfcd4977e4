package dev.kernlift.internal.cli;

import dev.kernlift.Diagnostic;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/**
 * A JSON object whose members keep their order. Values are null, numbers, booleans, lists, diagnostics, frames and
 * other such objects; anything else is written as its text. The output is ASCII, which no console can damage.
 */
final class Json {
    private static final String INDENT = "  ";

    private final Map<String, Object> members = new LinkedHashMap<>();

    Json put(String name, Object value) {
        members.put(name, value);
        return this;
    }

    @Override
    public String toString() {
        return write(this, "");
    }

    private static Json of(Diagnostic diagnostic) {
        return new Json().put("code", "KL" + diagnostic.code())
                .put("stage", diagnostic.stage().name().toLowerCase(Locale.ROOT)).put("cause", diagnostic.cause())
                .put("remedy", diagnostic.remedy()).put("path", diagnostic.path()).put("device", diagnostic.device())
                .put("log", diagnostic.log()).put("sourceFile", diagnostic.sourceFile());
    }

    private static Json of(StackTraceElement frame) {
        return new Json().put("class", frame.getClassName()).put("method", frame.getMethodName())
                .put("file", frame.getFileName()).put("line", frame.getLineNumber() > 0 ? frame.getLineNumber() : null);
    }

    private static String write(Object value, String indent) {
        if (value == null || value instanceof Number || value instanceof Boolean) {
            return String.valueOf(value);
        }
        if (value instanceof Diagnostic) {
            return write(of((Diagnostic) value), indent);
        }
        if (value instanceof StackTraceElement) {
            return write(of((StackTraceElement) value), indent);
        }
        if (value instanceof Json) {
            StringJoiner text = lines("{", "}", indent);
            ((Json) value).members.forEach((name, item) -> text.add(quote(name) + ": " + write(item, indent + INDENT)));
            return text.toString();
        }
        if (value instanceof List) {
            StringJoiner text = lines("[", "]", indent);
            ((List<?>) value).forEach(item -> text.add(write(item, indent + INDENT)));
            return text.toString();
        }
        return quote(value.toString());
    }

    private static StringJoiner lines(String open, String close, String indent) {
        String lineStart = "\n" + indent + INDENT;
        return new StringJoiner("," + lineStart, open + lineStart, "\n" + indent + close).setEmptyValue(open + close);
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c == '"' || c == '\\') {
                quoted.append('\\').append(c);
            } else if (c == '\n') {
                quoted.append("\\n");
            } else if (c < ' ' || c > '~') {
                quoted.append(String.format("\\u%04x", (int) c));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }
}
