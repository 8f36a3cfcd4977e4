package dev.kernlift.internal.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.kernlift.testing.ChildJvm;
import java.io.File;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.platform.commons.JUnitException;
import org.opentest4j.AssertionFailedError;

/** Repeats the tests that run in this JVM in one that checks every JNI call. */
class CheckedJniTest {
    @Test
    void theJvmHasNoComplaint(@TempDir Path folder) {
        String classPath = Stream.concat(Stream.of(ChildJvm.jar()),
                Stream.of(getClass(), Test.class, ParameterizedTest.class, JUnitException.class,
                        AssertionFailedError.class).map(ChildJvm::locationOf))
                .map(Path::toString).collect(Collectors.joining(File.pathSeparator));
        ChildJvm.Result result = new ChildJvm(folder).option("-Xcheck:jni")
                .start(List.of("-cp", classPath, Program.class.getName()));
        assertEquals("passed\n", result.successfulOut());
    }

    static final class Program {
        public static void main(String[] arguments) throws Exception {
            for (Class<?> suite : List.of(LaunchTest.class, ShapeTest.class, ResidencyTest.class,
                    ClassSourceTest.class, ManyObjectsTest.class)) {
                for (Method test : suite.getDeclaredMethods()) {
                    if (test.isAnnotationPresent(Test.class) || test.isAnnotationPresent(ParameterizedTest.class)) {
                        test.invoke(suite.getDeclaredConstructor().newInstance(), argumentsOf(test));
                    }
                }
            }
            System.out.println("passed");
        }

        private static Object[] argumentsOf(Method test) throws Exception {
            if (test.getParameterCount() == 0) {
                return new Object[0];
            }
            return new Object[] {test.getParameterTypes()[0] == Path.class ? Files.createTempDirectory("test") : false};
        }
    }
}
