package dev.kernlift;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Lets devices fuse and relax the floating-point arithmetic of a kernel class and its subclasses, or of the lambdas
 * that are written in a class and given to {@link Parallel}. Results may then differ from Java's in their last bits.
 * {@code kernlift.fastMath=true} does the same for all code.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface FastMath {
    /**
     * Whether a device may also take a loop's sum of floats or doubles in another order, so that many work items can
     * share it. The order follows from the sizes and the device alone. {@code kernlift.reorder=true} does the same for
     * all code.
     *
     * @return whether sums may be reordered
     */
    boolean reorder() default false;
}
