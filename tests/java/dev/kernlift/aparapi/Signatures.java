package dev.kernlift.aparapi;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Lists what programs can link against in a jar, one class or member a line. */
final class Signatures {
    /** The classes of internal packages that Aparapi programs use. */
    private static final Set<String> USED_INTERNALS = Set.of("AparapiException", "KernelDeviceProfile", "KernelManager",
            "KernelManagers", "KernelPreferences", "KernelProfile", "ProfilingEvent", "OpenCLPlatform");
    /** Programs use only the fields of this one. Its methods are Kernlift's own. */
    private static final String RUNNER = "KernelRunner";
    private static final int LINKED = Modifier.PUBLIC | Modifier.PROTECTED | Modifier.STATIC | Modifier.FINAL
            | Modifier.ABSTRACT;

    private Signatures() {
    }

    static List<String> of(Path jar) throws IOException, ReflectiveOperationException {
        List<String> lines = new ArrayList<>();
        URL[] path = {jar.toUri().toURL()};
        try (ZipFile files = new ZipFile(jar.toFile());
                var loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
            for (String file : files.stream().map(ZipEntry::getName).sorted().toList()) {
                String name = file.replace('/', '.').replaceFirst("\\.class$", "");
                if (file.endsWith(".class") && !file.endsWith("module-info.class")
                        && (!name.contains(".internal.") || USED_INTERNALS.contains(name.replaceFirst(".*\\.", "")))) {
                    describe(Class.forName(name, false, loader), lines);
                } else if (name.endsWith("." + RUNNER)) {
                    describeFields(Class.forName(name, false, loader), lines);
                }
            }
        }
        return lines;
    }

    private static void describe(Class<?> type, List<String> lines) {
        if (!Modifier.isPublic(type.getModifiers())) {
            return;
        }
        List<Class<?>> parents = new ArrayList<>(List.of(type.getInterfaces()));
        Set<String> members = new TreeSet<>();
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            add(members, constructor, "<init>" + list(constructor.getParameterTypes()));
        }
        // What a class inherits from one that is not public counts as its own.
        Class<?> owner = type;
        do {
            for (Field field : owner.getDeclaredFields()) {
                add(members, field, name(field.getType()) + " " + field.getName());
            }
            for (Method method : owner.getDeclaredMethods()) {
                Class<?>[] thrown = method.getExceptionTypes();
                add(members, method, name(method.getReturnType()) + " " + method.getName()
                        + list(method.getParameterTypes()) + (thrown.length == 0 ? "" : " throws " + list(thrown)));
            }
            owner = owner.getSuperclass();
        } while (owner != null && !Modifier.isPublic(owner.getModifiers()));
        if (owner != null) {
            parents.add(0, owner);
        }
        lines.add(Modifier.toString(type.getModifiers() & LINKED) + " " + name(type) + " "
                + list(parents.toArray(new Class<?>[0])));
        lines.addAll(members);
    }

    private static void describeFields(Class<?> type, List<String> lines) {
        Set<String> members = new TreeSet<>();
        for (Field field : type.getDeclaredFields()) {
            add(members, field, name(field.getType()) + " " + field.getName());
        }
        lines.add("public " + name(type) + " (Object)");
        lines.addAll(members);
    }

    private static void add(Set<String> members, Member member, String text) {
        boolean isBridge = member instanceof Method method && method.isBridge();
        if ((member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0 && !isBridge) {
            members.add("  " + Modifier.toString(member.getModifiers() & LINKED) + " " + text);
        }
    }

    private static String list(Class<?>... types) {
        return Arrays.stream(types).map(Signatures::name).collect(Collectors.joining(", ", "(", ")"));
    }

    private static String name(Class<?> type) {
        return type.getTypeName().replaceFirst("^java\\.lang\\.", "");
    }
}
