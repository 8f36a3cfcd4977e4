package dev.kernlift.internal.upcall;

import dev.kernlift.internal.base.Garbage;
import dev.kernlift.internal.bytecode.LoadedCode;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All that some objects reach at one moment, through fields and elements. Of the JDK's own objects it looks only into
 * collections and atomics, since a thread or a class would lead to the whole heap. A buffer or a segment reaches its
 * memory. Immutable.
 */
public final class Reach {
    private static final Set<String> CONTAINERS =
            Set.of("java.util", "java.util.concurrent", "java.util.concurrent.atomic");
    /** Those of the open {@code Resident} blocks, oldest first. Launches read it, so each change makes a new array. */
    private static volatile Block[] blocks = {};

    private final Set<Object> objects = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<Class<?>, List<Object>> arrays = new LinkedHashMap<>();
    private final List<Object> nativeViews = new ArrayList<>();
    private final AddressRanges memory;

    private static final class Block extends WeakReference<Reach> {
        private final long number;

        Block(Reach reach, long number) {
            super(reach);
            this.number = number;
        }
    }

    public Reach(Object... roots) {
        Map<Class<?>, List<Field>> fields = new IdentityHashMap<>();
        List<Object> found = new ArrayList<>();
        for (Object root : roots) {
            add(root, found);
        }
        for (int next = 0; next < found.size(); next++) {
            Object object = found.get(next);
            if (object instanceof Object[]) {
                for (Object element : (Object[]) object) {
                    add(element, found);
                }
            } else if (object.getClass().isArray()) {
                arrays.computeIfAbsent(object.getClass(), type -> new ArrayList<>()).add(object);
            } else if (Views.isView(object) && Views.isNative(object)) {
                nativeViews.add(object);
            } else if (Views.isView(object)) {
                add(Views.arrayOf(object), found);
            } else {
                for (Field field : fields.computeIfAbsent(object.getClass(), Reach::referencesIn)) {
                    add(read(field, object), found);
                }
            }
        }
        memory = new AddressRanges(nativeViews);
        if (!nativeViews.isEmpty()) {
            arrays.put(Views.class, nativeViews);
        }
    }

    /** Whether it has the object, or all the memory of which that is a view. */
    public boolean has(Object object) {
        boolean isAmongObjects = objects.contains(object);
        if (isAmongObjects || !Views.isView(object)) {
            return isAmongObjects;
        }
        if (!Views.isNative(object)) {
            return objects.contains(Views.arrayOf(object));
        }
        // Where the addresses cannot be had, nothing is kept on a device, and any answer will do.
        long[] extent = Views.extentOf(object);
        return extent == null || memory.cover(extent);
    }

    /** Throws {@code WrongThreadException} if it has memory that is confined to another thread. */
    public void requireOwnThread() {
        nativeViews.forEach(Views::requireOwnThread);
    }

    /** Its primitive arrays, in a list for each type, and in one more its views of native memory. */
    public Collection<List<Object>> arrays() {
        return arrays.values();
    }

    /** Has {@link #blockOf} know it until {@link #withdraw}, without keeping it alive. */
    public void publish(long block) {
        synchronized (Reach.class) {
            Block[] more = Arrays.copyOf(blocks, blocks.length + 1);
            more[blocks.length] = new Block(this, block);
            blocks = more;
        }
    }

    public static synchronized void withdraw(long block) {
        List<Block> left = new ArrayList<>();
        for (Block each : blocks) {
            if (each.number != block) {
                left.add(each);
            }
        }
        blocks = left.toArray(new Block[0]);
    }

    /** Called from native code. Has {@link #blockOf} forget the dropped blocks that the collector can find now. */
    static void findDropped() {
        if (!Garbage.collectAll()) {
            Garbage.collectYoung();
        }
    }

    /** Called from native code. A block that reaches a primitive array, or the first so many of a list; or 0. */
    static long blockOf(Object arrays, int count) {
        Object[] rows = arrays instanceof Object[] ? (Object[]) arrays : new Object[] {arrays};
        for (Block block : blocks) {
            Reach reach = block.get();
            int row = 0;
            while (reach != null && row < count && reach.has(rows[row])) {
                row++;
            }
            if (row == count) {
                return block.number;
            }
        }
        return 0;
    }

    /** Called from native code. A block that reaches all these ranges of addresses, each given by its ends; or 0. */
    static long blockOfMemory(long[] ends) {
        for (Block block : blocks) {
            Reach reach = block.get();
            if (reach != null && reach.memory.cover(ends)) {
                return block.number;
            }
        }
        return 0;
    }

    /** Whether the fields that this class declares are followed. */
    private static boolean looksInto(Class<?> type) {
        return !LoadedCode.isOfJdk(type) || CONTAINERS.contains(type.getPackageName());
    }

    private void add(Object object, List<Object> found) {
        if (object != null && objects.add(object)) {
            found.add(object);
        }
    }

    private static List<Field> referencesIn(Class<?> exact) {
        List<Field> references = new ArrayList<>();
        for (Class<?> type = exact; type != null; type = type.getSuperclass()) {
            for (Field field : looksInto(type) ? LoadedCode.fieldsOf(type) : new Field[0]) {
                if (!field.getType().isPrimitive() && !Modifier.isStatic(field.getModifiers())
                        && LoadedCode.open(field)) {
                    references.add(field);
                }
            }
        }
        return references;
    }

    /** Needs: a field that has been opened. */
    public static Object read(Field field, Object holder) {
        try {
            return field.get(holder);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("the field was opened", e);
        }
    }
}
