package dev.kernlift.internal.executor;

import dev.kernlift.internal.bytecode.LoadedCode;
import dev.kernlift.internal.upcall.Views;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Tells whether a body reaches memory of a confined arena, which no helper could use. It looks only near the body, so
 * that a launch over many objects pays no more than a few microseconds.
 */
public final class Confinement {
    private static final int MOST_OBJECTS = 128;
    /** The elements of one array or collection are mostly alike. */
    private static final int MOST_ELEMENTS = 8;

    /** The fields that could lead to a view. The static ones of a lambda are those of the class that has its code. */
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> exact) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> type = exact; type != null && isProgram(type); type = type.getSuperclass()) {
                addFields(type, false, fields);
            }
            int lambda = exact.getName().indexOf("$$Lambda");
            Class<?> author = lambda < 0 ? exact : LoadedCode.find(exact.getName().substring(0, lambda), exact);
            if (author != null && isProgram(author)) {
                addFields(author, true, fields);
            }
            return fields;
        }
    };

    private Confinement() {
    }

    /** Holds a thread that is never started, and so owns no arena. */
    private static final class Stranger {
        private static final Thread THREAD = new Thread(null, null, "kernlift-stranger", 0, false);

        static {
            THREAD.setContextClassLoader(null);
        }
    }

    public static boolean isReachedBy(Object body) {
        if (!Views.HAS_ARENAS) {
            return false;
        }
        List<Object> found = new ArrayList<>();
        found.add(body);
        for (int next = 0; next < found.size(); next++) {
            Object object = found.get(next);
            if (!Views.isView(object)) {
                addReferents(object, found);
            } else if (Views.isConfinedAgainst(object, Stranger.THREAD)) {
                return true;
            }
        }
        return false;
    }

    private static void addReferents(Object object, List<Object> found) {
        Object[] elements = object instanceof Object[] ? (Object[]) object : elementsOf(object);
        for (int index = 0; index < elements.length && index < MOST_ELEMENTS; index++) {
            add(elements[index], found);
        }
        for (Field field : FIELDS.get(object.getClass())) {
            try {
                add(field.get(object), found);
            } catch (IllegalAccessException e) {
                throw new IllegalStateException("the field was opened", e);
            }
        }
    }

    /** Only lists are asked that run none of the program's code, and take no lock. */
    private static Object[] elementsOf(Object object) {
        boolean isPlain = object.getClass() == ArrayList.class
                || object instanceof List && object.getClass().getName().startsWith("java.util.ImmutableCollections");
        return isPlain && ((Collection<?>) object).size() <= MOST_OBJECTS ? ((Collection<?>) object).toArray()
                : new Object[0];
    }

    private static void add(Object object, List<Object> found) {
        if (object == null || found.size() == MOST_OBJECTS) {
            return;
        }
        for (Object known : found) {
            if (known == object) {
                return;
            }
        }
        found.add(object);
    }

    private static boolean isProgram(Class<?> type) {
        return !LoadedCode.isOfJdk(type) && !type.getName().matches("com(\\.amd)?\\.aparapi\\..*");
    }

    private static void addFields(Class<?> owner, boolean statics, List<Field> fields) {
        for (Field field : LoadedCode.fieldsOf(owner)) {
            Class<?> type = field.getType();
            while (type.isArray()) {
                type = type.getComponentType();
            }
            // Reading a static field may wait for its class's initialiser, so only those of views are read.
            boolean isWanted = statics ? Views.isTypeOfViews(type) : !type.isPrimitive() && type != String.class;
            if (isWanted && Modifier.isStatic(field.getModifiers()) == statics && LoadedCode.open(field)) {
                fields.add(field);
            }
        }
    }
}
