package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import dev.kernlift.internal.bytecode.LoadedCode;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The private arrays of which a clone cannot have a copy: the static ones, and those of other objects that the kernel
 * holds. Work items take turns with them, and one that waits at a barrier puts their contents aside.
 */
final class SharedScratch {
    /** How many objects away from the kernel an array is looked for. */
    private static final int DEEPEST = 2;
    /** By the class that declares an array, since all kernels that use it must take turns. */
    private static final ClassValue<Lock> TURNS = new ClassValue<>() {
        @Override
        protected Lock computeValue(Class<?> type) {
            return new ReentrantLock();
        }
    };

    /** For each array, the fields that lead to it from the kernel. */
    private final List<List<Field>> paths = new ArrayList<>();

    /** Notes a private array that the field holds for every clone. */
    void add(Field array) {
        paths.add(List.of(array));
    }

    /** Notes those that the declared type of a static field, or of one of the kernel's, leads to. */
    void addBehind(Field field) {
        searchBehind(List.of(field));
    }

    boolean isEmpty() {
        return paths.isEmpty();
    }

    /** Needs: at least one array. */
    Lock turn() {
        List<Field> first = paths.get(0);
        return TURNS.get(first.get(first.size() - 1).getDeclaringClass());
    }

    /** Copies of the arrays' contents, for {@link #restore}. */
    Object[] save(Kernel kernel) {
        Object[] saved = new Object[paths.size()];
        for (int index = 0; index < saved.length; index++) {
            saved[index] = Clones.copyOf(arrayAt(paths.get(index), kernel));
        }
        return saved;
    }

    void restore(Kernel kernel, Object[] saved) {
        for (int index = 0; index < saved.length; index++) {
            Object array = arrayAt(paths.get(index), kernel);
            if (array != null && saved[index] != null) {
                int length = Math.min(Array.getLength(array), Array.getLength(saved[index]));
                System.arraycopy(saved[index], 0, array, 0, length);
            }
        }
    }

    private void searchBehind(List<Field> path) {
        Class<?> declared = path.get(path.size() - 1).getType();
        if (path.size() > DEEPEST || Kernel.class.isAssignableFrom(declared)) {
            return;
        }
        for (Class<?> type = declared; type != null && !LoadedCode.isOfJdk(type); type = type.getSuperclass()) {
            for (Field field : LoadedCode.fieldsOf(type)) {
                List<Field> longer = new ArrayList<>(path);
                longer.add(field);
                if (Fields.isPrivateArray(field)) {
                    paths.add(longer);
                } else if (!Modifier.isStatic(field.getModifiers())) {
                    searchBehind(longer);
                }
            }
        }
    }

    /** Null where the path ends early. */
    private static Object arrayAt(List<Field> path, Kernel kernel) {
        Object reached = kernel;
        for (Field field : path) {
            reached = reached != null && Fields.open(field) ? Fields.read(field, reached) : null;
        }
        return reached;
    }
}
