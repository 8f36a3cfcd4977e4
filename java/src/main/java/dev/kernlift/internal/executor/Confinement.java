package dev.kernlift.internal.executor;

import dev.kernlift.internal.bytecode.LoadedCode;
import dev.kernlift.internal.interpreter.Jvm;
import dev.kernlift.internal.upcall.Reach;
import dev.kernlift.internal.upcall.Views;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Queue;
import java.util.Set;

/**
 * Tells whether a body may reach memory of a confined arena, which no helper could use. That takes a search of the
 * body's objects, and of the static fields of all classes that their code may come to. A program is spared it until it
 * has made such an arena. From then on, a search that cannot be completed counts as one that has found the memory.
 *
 * <p>Only the native library can tell whether there is such an arena, or whether a class is initialised. Without it,
 * code that makes one counts as well, and the only static fields that are read are views of the body's own classes.
 */
public final class Confinement {
    /** The JDK initialises it for the first confined arena. Null where that cannot be seen. */
    private static final Class<?> SESSION = Views.HAS_ARENAS && Jvm.isSuitable()
            ? LoadedCode.find("jdk/internal/foreign/ConfinedSession", Object.class) : null;
    private static final int MOST_OBJECTS = 100_000;
    private static final int MOST_CLASSES = 500;

    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Queue<Object> unsearched = new ArrayDeque<>();
    private int classCount;
    private boolean isSure = true;

    private Confinement() {
    }

    /** Holds a thread that is never started, and so owns no arena. */
    private static final class Stranger {
        private static final Thread THREAD = new Thread(null, null, "kernlift-stranger", 0, false);

        static {
            THREAD.setContextClassLoader(null);
        }
    }

    public static boolean mayBeReachedBy(Object body) {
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
            boolean isFound = object instanceof Class ? searchClass((Class<?>) object) : searchObject(object);
            if (isFound || SESSION != null && (!isSure || seen.size() > MOST_OBJECTS)) {
                return true;
            }
        }
        return false;
    }

    private boolean searchObject(Object object) {
        if (Views.isView(object)) {
            return Views.isConfinedAgainst(object, Stranger.THREAD);
        }
        if (object instanceof Object[]) {
            for (Object element : (Object[]) object) {
                add(element);
            }
        } else if (object instanceof Member) {
            add(((Member) object).getDeclaringClass());
        }
        Leads leads = Leads.of(object.getClass());
        isSure &= leads.isComplete();
        for (Field field : leads.fields) {
            add(Reach.read(field, object));
        }
        addCodeOf(object.getClass(), leads);
        return object.getClass() == SESSION;
    }

    private boolean searchClass(Class<?> type) {
        Leads leads = Leads.of(type);
        if (!leads.isUsers) {
            return false;
        }
        isSure &= ++classCount <= MOST_CLASSES && leads.isComplete();
        if (classCount <= MOST_CLASSES) {
            leads.classes.forEach(this::add);
        }
        if (SESSION != null && Jvm.isInitialised(type)) {
            leads.statics.forEach(field -> add(Reach.read(field, null)));
        }
        return SESSION == null && leads.confines();
    }

    private void addCodeOf(Class<?> type, Leads leads) {
        if (!leads.isUsers || !seen.add(type)) {
            return;
        }
        unsearched.add(type);
        Leads author = type.isSynthetic() && leads.classes.size() == 1 ? Leads.of(leads.classes.get(0)) : leads;
        for (Field field : author.statics) {
            if (SESSION == null && Views.isTypeOfViews(field.getType())) {
                add(Reach.read(field, null));
            }
        }
    }

    /** Most objects have no field that leads anywhere, and need not be remembered. */
    private void add(Object object) {
        if (object == null) {
            return;
        }
        Leads leads = Leads.of(object.getClass());
        boolean mayLead = object instanceof Object[] || object instanceof Class || object instanceof Member
                || !leads.fields.isEmpty() || !leads.isComplete() || Views.isView(object);
        if (!mayLead) {
            addCodeOf(object.getClass(), leads);
        } else if (seen.add(object)) {
            unsearched.add(object);
        }
    }
}
