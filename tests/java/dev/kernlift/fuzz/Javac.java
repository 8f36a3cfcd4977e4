package dev.kernlift.fuzz;

import com.aparapi.Kernel;
import dev.kernlift.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Compiles generated sources inside this JVM. */
public final class Javac {
    /** Kernlift and the test classes. */
    static final String CLASS_PATH =
            ChildJvm.locationOf(Kernel.class) + File.pathSeparator + ChildJvm.locationOf(Javac.class);

    private Javac() {}

    /**
     * Compiles classes, given by simple name, into a folder. Gives the compiler's errors, or null if there are none.
     */
    public static String compile(Map<String, String> sources, Path folder) throws IOException {
        Files.createDirectories(folder);
        List<JavaFileObject> files =
                sources.entrySet().stream().map(each -> file(each.getKey(), each.getValue())).toList();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StringWriter errors = new StringWriter();
        try (StandardJavaFileManager manager = compiler.getStandardFileManager(null, null, null)) {
            List<String> options = List.of("-g", "-proc:none", "-nowarn", "-d", folder.toString(), "-cp", CLASS_PATH);
            return compiler.getTask(errors, manager, null, options, null, files).call() ? null : errors.toString();
        }
    }

    private static JavaFileObject file(String name, String text) {
        return new SimpleJavaFileObject(URI.create("generated:///" + name + ".java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }
        };
    }
}
