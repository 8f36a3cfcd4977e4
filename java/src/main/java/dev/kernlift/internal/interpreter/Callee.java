package dev.kernlift.internal.interpreter;

import dev.kernlift.internal.bytecode.Member;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;

/** A method, in the class that declares it. Safe for any number of threads. */
final class Callee {
    final ClassCode owner;
    final Member name;
    /** Of a method that could not be found, 0. */
    final int modifiers;
    final boolean isPure;
    /** Whether its parameters are all primitives, boxes or strings. */
    final boolean takesValues;
    /** Whether its code may be interpreted, if nothing in that code stands in the way. */
    final boolean isPlain;
    /** Its code when that was last asked for, or null. */
    private volatile Routine routine;

    private Callee(Class<?> owner, Member name, MethodType type, int modifiers, boolean isFound) {
        this.owner = ClassCode.of(owner);
        this.name = name;
        this.modifiers = modifiers;
        takesValues = isFound && type.parameterList().stream().allMatch(Library::isValue);
        isPure = isFound && Library.isPure(owner, name.name, takesValues);
        isPlain = isFound && Library.isPlain(this.owner);
    }

    /** The method that a class declares or inherits. One that is not found is left to the JVM, which says why. */
    static Callee find(Class<?> start, Member name, MethodType type, boolean isStatic) {
        Class<?> from = start.isArray() ? Object.class : start;
        try {
            MethodHandle handle = isStatic ? Jvm.TRUSTED.findStatic(from, name.name, type)
                    : "<init>".equals(name.name) ? null : Jvm.TRUSTED.findVirtual(from, name.name, type);
            if (handle == null) {
                return new Callee(from, name, type, Modifier.FINAL, true);
            }
            MethodHandleInfo info = Jvm.TRUSTED.revealDirect(handle);
            // A handle names a default method after the class that inherits it.
            boolean mayBeDefault = !isStatic && Modifier.isPublic(info.getModifiers())
                    && Library.isPlain(ClassCode.of(info.getDeclaringClass()));
            Class<?> owner = mayBeDefault ? declarerOf(info) : info.getDeclaringClass();
            return new Callee(owner, name, type, info.getModifiers(), true);
        } catch (ReflectiveOperationException | IllegalArgumentException | LinkageError notFound) {
            return new Callee(from, name, type, 0, false);
        }
    }

    /** As {@link ClassCode#method}. */
    Object code(Host host) {
        Routine known = routine;
        if (known != null && owner.isCurrent(known)) {
            return known;
        }
        Object code = owner.method(name, host);
        routine = code instanceof Routine ? (Routine) code : null;
        return code;
    }

    /** Whether no subclass can have another method for calls of this one. */
    boolean isFixed() {
        return (modifiers & (Modifier.FINAL | Modifier.PRIVATE | Modifier.STATIC)) != 0;
    }

    /** What a virtual call of this method runs on an object of some class. */
    Callee selectIn(Class<?> receiver, MethodType type) {
        ClassCode code = ClassCode.of(receiver.isArray() ? Object.class : receiver);
        Callee selected = code.selections.get(name.signature());
        if (selected == null) {
            selected = find(code.type, name, type, false);
            code.selections.put(name.signature(), selected);
        }
        boolean isInherited = (modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
                || selected.owner.type.getPackageName().equals(owner.type.getPackageName())
                        && selected.owner.type.getClassLoader() == owner.type.getClassLoader();
        return isInherited && !Modifier.isPrivate(selected.modifiers)
                ? selected : new Callee(owner.type, name, type, 0, false);
    }

    /** As {@code PrintStream.println()}. */
    @Override
    public String toString() {
        String className = owner.type.getName().substring(owner.type.getName().lastIndexOf('.') + 1);
        return "<init>".equals(name.name) ? "new " + className + "()" : className + "." + name.name + "()";
    }

    private static Class<?> declarerOf(MethodHandleInfo info) throws NoSuchMethodException {
        Class<?> named = info.getDeclaringClass();
        Class<?> found = named.getMethod(info.getName(), info.getMethodType().parameterArray()).getDeclaringClass();
        return found.isInterface() ? found : named;
    }
}
