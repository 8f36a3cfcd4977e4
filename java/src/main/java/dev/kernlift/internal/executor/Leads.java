package dev.kernlift.internal.executor;

import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.bytecode.LoadedCode;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** The ways that lead from a class to other objects: its fields, and the classes whose static fields it may use. */
final class Leads {
    /** Their fields lead to the whole heap, and code does not find its data through them. */
    private static final List<Class<?>> OPAQUE = List.of(Class.class, ClassLoader.class, Module.class, Thread.class);
    private static final Pattern APARAPI = Pattern.compile("com(\\.amd)?\\.aparapi\\..*");
    private static final Pattern KERNLIFT = Pattern.compile("dev\\.kernlift\\.(internal\\..*|[^.]*)");
    private static final List<String> BY_NAME = List.of("forName", "loadClass", "java/util/ServiceLoader");
    private static final ClassValue<Leads> KNOWN = new ClassValue<>() {
        @Override
        protected Leads computeValue(Class<?> type) {
            return new Leads(type);
        }
    };
    /** Kept with one of the JDK's classes, they would keep Kernlift's class loader alive. */
    private static final Map<Class<?>, Leads> OF_JDK = new ConcurrentHashMap<>();

    /** The instance fields that may hold an object, inherited ones too. */
    final List<Field> fields = new ArrayList<>();
    /** The same for the static fields that the class declares. Reading one initialises the class. */
    final List<Field> statics = new ArrayList<>();
    /** The classes that its code names, or for a lambda the class that has its code. They are not initialised. */
    final List<Class<?>> classes = new ArrayList<>();
    /** Whether it has code, and that is neither the JDK's nor Kernlift's. */
    final boolean isUsers;
    private boolean isComplete = true;
    private boolean confines;

    private Leads(Class<?> type) {
        String name = type.getName();
        isUsers = !type.isArray() && !LoadedCode.isOfJdk(type) && !APARAPI.matcher(name).matches()
                && !KERNLIFT.matcher(name).matches();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            if (!OPAQUE.contains(owner) && !APARAPI.matcher(owner.getName()).matches()) {
                readFields(owner, isUsers && owner == type);
            }
        }
        if (isUsers && name.contains("$$Lambda")) {
            addClass(name.substring(0, name.indexOf("$$Lambda")), type);
        } else if (isUsers) {
            readCode(type);
        }
    }

    static Leads of(Class<?> type) {
        return LoadedCode.isOfJdk(type) ? OF_JDK.computeIfAbsent(type, Leads::new) : KNOWN.get(type);
    }

    /** False if a field or the code cannot be read, or if the code finds classes by their names. */
    boolean isComplete() {
        return isComplete;
    }

    /** Whether the code makes a confined arena. */
    boolean confines() {
        return confines;
    }

    private void readFields(Class<?> owner, boolean withStatics) {
        for (Field field : LoadedCode.fieldsOf(owner)) {
            Class<?> type = field.getType();
            while (type.isArray()) {
                type = type.getComponentType();
            }
            boolean isStatic = Modifier.isStatic(field.getModifiers());
            if (type.isPrimitive() || type == String.class || isStatic && !withStatics) {
                continue;
            }
            if (LoadedCode.open(field)) {
                (isStatic ? statics : fields).add(field);
            } else {
                isComplete = false;
            }
        }
    }

    private void readCode(Class<?> type) {
        ClassOutline outline = new LoadedCode().outline(type);
        if (outline == null) {
            isComplete = false;
            return;
        }
        isComplete &= !outline.mentionsAny(BY_NAME);
        confines = outline.mentionsAny(List.of("ofConfined"));
        for (String name : outline.classNames()) {
            addClass(name, type);
        }
    }

    private void addClass(String name, Class<?> context) {
        Class<?> named = name.startsWith("java/") ? null : LoadedCode.find(name, context);
        if (named != null) {
            classes.add(named);
        }
    }
}
