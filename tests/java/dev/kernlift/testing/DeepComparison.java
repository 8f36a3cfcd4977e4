package dev.kernlift.testing;

import com.aparapi.Kernel;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Set;

/** Compares two graphs of objects, and names the first place where they differ. */
public final class DeepComparison {
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    public void assertSame(String path, Object java, Object device) {
        if (java == device) {
            return;
        }
        if (java == null || device == null || java.getClass() != device.getClass()) {
            throw differ(path, java, device);
        }
        if (java instanceof Number || java instanceof Character || java instanceof Boolean || java instanceof String) {
            // The text of a float tells all values apart, zeros included, and serves for atomic numbers too.
            if (!java.equals(device) && !java.toString().equals(device.toString())) {
                throw differ(path, java, device);
            }
        } else if (seen.add(java)) {
            if (java.getClass().isArray()) {
                compareElements(path, java, device);
            } else {
                compareFields(path, java, device);
            }
        }
    }

    private void compareElements(String path, Object java, Object device) {
        if (Objects.deepEquals(java, device)) {
            return;
        }
        assertSame(path + ".length", Array.getLength(java), Array.getLength(device));
        for (int i = 0; i < Array.getLength(java); i++) {
            assertSame(path + "[" + i + "]", Array.get(java, i), Array.get(device, i));
        }
    }

    private void compareFields(String path, Object java, Object device) {
        for (Class<?> type = java.getClass(); type != Kernel.class && type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !isScratch(field) && field.trySetAccessible()) {
                    try {
                        assertSame(path + "." + field.getName(), field.get(java), field.get(device));
                    } catch (IllegalAccessException e) {
                        throw new AssertionError(e);
                    }
                }
            }
        }
    }

    private static boolean isScratch(Field field) {
        return field.isAnnotationPresent(Kernel.Local.class) || field.getName().endsWith(Kernel.LOCAL_SUFFIX)
                || field.isAnnotationPresent(Kernel.PrivateMemorySpace.class)
                || field.getName().contains(Kernel.PRIVATE_SUFFIX);
    }

    private static AssertionError differ(String path, Object java, Object device) {
        return new AssertionError(path + " is " + device + " after the device's run, but " + java + " after Java's");
    }
}
