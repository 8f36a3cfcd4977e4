package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.bytecode.LoadedCode;
import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.MethodCode;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A loaded class as the interpreter sees it. Its code is read from the JVM when it is first wanted. */
final class ClassCode {
    /** A value in a class of the JDK's would keep Kernlift's class loader alive. */
    private static final Map<Class<?>, ClassCode> OF_JDK = new ConcurrentHashMap<>();
    private static final ClassValue<ClassCode> OF_OTHERS = new ClassValue<>() {
        @Override
        protected ClassCode computeValue(Class<?> type) {
            return new ClassCode(type);
        }
    };

    final Class<?> type;
    final boolean isOfJdk;
    /** As the class of a lambda is. */
    final boolean isHidden;
    /** What virtual calls on its objects lead to, by signature. */
    final Map<String, Callee> selections = new ConcurrentHashMap<>();
    private volatile Version version;
    private volatile boolean isInitialised;

    /** The code between two redefinitions. */
    private final class Version {
        private final int redefinitions = LoadedCode.countRedefinitions(type);
        private final ClassOutline outline = LoadedCode.outlineNow(type);
        /** By signature, a {@link Routine} or the text of its obstacle. */
        private final Map<String, Object> methods = new ConcurrentHashMap<>();
    }

    private ClassCode(Class<?> type) {
        this.type = type;
        isOfJdk = LoadedCode.isOfJdk(type);
        isHidden = type.getName().indexOf('/') >= 0;
    }

    static ClassCode of(Class<?> type) {
        if (!LoadedCode.isOfJdk(type)) {
            return OF_OTHERS.get(type);
        }
        ClassCode known = OF_JDK.get(type);
        if (known == null) {
            known = new ClassCode(type);
            OF_JDK.put(type, known);
        }
        return known;
    }

    /** A {@link Routine}, or why only the JVM can run the method, as in "is synchronized". */
    Object method(Member name, Host host) {
        Version now = version();
        Object method = now.methods.get(name.signature());
        if (method == null) {
            method = read(now.outline, name, host);
            now.methods.put(name.signature(), method);
        }
        return method;
    }

    /** Whether the class has not been redefined since one of its methods was read. */
    boolean isCurrent(Routine routine) {
        return routine.code.outline == version().outline;
    }

    /** What the class itself may reach. */
    MethodHandles.Lookup lookup() {
        return Jvm.TRUSTED.in(type);
    }

    /** The class that this one means by a name with slashes, not initialised. */
    Class<?> classNamed(String name) {
        // Up to JDK 14, a lambda's class names itself without its address.
        if (isHidden && (name.equals(version().outline.className())
                || type.getName().startsWith(name.replace('/', '.') + "/"))) {
            return type;
        }
        try {
            return Class.forName(name.replace('/', '.'), false, type.getClassLoader());
        } catch (ClassNotFoundException absent) {
            throw (NoClassDefFoundError) new NoClassDefFoundError(name).initCause(absent);
        }
    }

    MethodType methodType(String descriptor) {
        try {
            return MethodType.fromMethodDescriptorString(descriptor, type.getClassLoader());
        } catch (TypeNotPresentException absent) {
            throw (NoClassDefFoundError) new NoClassDefFoundError(absent.typeName()).initCause(absent.getCause());
        }
    }

    boolean isInitialised() {
        if (!isInitialised && Jvm.isInitialised(type)) {
            isInitialised = true;
        }
        return isInitialised;
    }

    /** Whether initialising it may run code of the program's. */
    boolean hasInitialiser() {
        if (isOfJdk || isInitialised()) {
            return false;
        }
        ClassOutline outline = version().outline;
        boolean has = outline == null || outline.codeOf(new Member(null, "<clinit>", "()V")) != null
                || type.getSuperclass() != null && of(type.getSuperclass()).hasInitialiser();
        for (Class<?> implemented : type.getInterfaces()) {
            has |= of(implemented).hasInitialiser();
        }
        return has;
    }

    private Version version() {
        Version known = version;
        if (known == null || !isOfJdk && !isHidden && known.redefinitions != LoadedCode.countRedefinitions(type)) {
            known = new Version();
            version = known;
        }
        return known;
    }

    private Object read(ClassOutline outline, Member name, Host host) {
        if (outline == null || outline.codeOf(name) == null) {
            return "has no bytecode that can be read";
        }
        try {
            MethodCode code = new MethodCode(type, outline, name);
            String obstacle = Routine.obstacleIn(code);
            return obstacle != null ? obstacle : new Routine(this, code, host);
        } catch (IllegalArgumentException | IndexOutOfBoundsException obsolete) {
            return "has obsolete instructions";
        }
    }
}
