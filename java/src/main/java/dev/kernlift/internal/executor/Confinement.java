package dev.kernlift.internal.executor;

import dev.kernlift.internal.bytecode.LoadedCode;
import dev.kernlift.internal.interpreter.Jvm;
import dev.kernlift.internal.upcall.Reach;
import dev.kernlift.internal.upcall.Views;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;
import java.util.Set;

/**
 * Tells whether a body reaches memory of a confined arena, which no helper could use. That takes a search of all that
 * the body reaches, which a program is spared until it has made such an arena.
 */
public final class Confinement {
    /** The JDK initialises it for the first confined arena. Null where that cannot be seen. */
    private static final Class<?> SESSION = Views.HAS_ARENAS && Jvm.isSuitable()
            ? LoadedCode.find("jdk/internal/foreign/ConfinedSession", Object.class) : null;

    /** The fields that could lead to a view. The static ones of a lambda are those of the class that has its code. */
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> exact) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> type = exact; type != null; type = type.getSuperclass()) {
                addFields(type, false, fields);
            }
            int lambda = exact.getName().indexOf("$$Lambda");
            Class<?> author = lambda < 0 ? exact : LoadedCode.find(exact.getName().substring(0, lambda), exact);
            if (author != null) {
                addFields(author, true, fields);
            }
            return fields;
        }
    };

    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Queue<Object> unsearched = new ArrayDeque<>();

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
        if (!Views.HAS_ARENAS || SESSION != null && !Jvm.isInitialised(SESSION)) {
            return false;
        }
        try {
            return new Confinement().search(body);
        } catch (OutOfMemoryError noRoom) {
            // The launching thread alone is always right.
            return true;
        }
    }

    private boolean search(Object body) {
        for (Object object = body; object != null; object = unsearched.poll()) {
            if (object instanceof Object[]) {
                for (Object element : (Object[]) object) {
                    add(element);
                }
            } else if (Views.isView(object) && Views.isConfinedAgainst(object, Stranger.THREAD)) {
                return true;
            }
            for (Field field : FIELDS.get(object.getClass())) {
                add(Reach.read(field, object));
            }
        }
        return false;
    }

    /** Most objects lead nowhere, and need not be remembered. */
    private void add(Object object) {
        boolean mayLead = object instanceof Object[]
                || object != null && (!FIELDS.get(object.getClass()).isEmpty() || Views.isView(object));
        if (mayLead && seen.add(object)) {
            unsearched.add(object);
        }
    }

    private static void addFields(Class<?> owner, boolean statics, List<Field> fields) {
        boolean isOpaque = !Reach.looksInto(owner) || owner.getName().matches("com(\\.amd)?\\.aparapi\\..*");
        for (Field field : isOpaque ? new Field[0] : LoadedCode.fieldsOf(owner)) {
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
