package dev.kernlift.fuzz.generate;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * One generated kernel class. The same seed, family and features always give the same source.
 *
 * @param bodies how many independently generated bodies it holds
 */
public record Specimen(String name, Code code, int bodies) {
    /** The kinds of kernel. */
    public enum Family { LANGUAGE, LOOP_NEST, BOUNDS, GRID, GROUPS, SPELLINGS }

    /** Gives the families their shares of a run. */
    public static Family usualFamily(long seed) {
        if (Math.floorMod(seed, 12) == 11) {
            return Family.GROUPS;
        }
        if (Math.floorMod(seed, 12) == 8) {
            return Family.SPELLINGS;
        }
        return List.of(Family.LANGUAGE, Family.GRID, Family.LOOP_NEST, Family.LANGUAGE, Family.LANGUAGE, Family.BOUNDS)
                .get(Math.floorMod(seed, 6));
    }

    /** A class that was saved earlier. */
    public static Specimen of(String name, String source) {
        return new Specimen(name, Code.of("#", source), 1);
    }

    public String source() {
        return code.toString();
    }

    /** Generates a class in the unnamed package, using some of the allowed features. */
    public static Specimen generate(long seed, Family family, Set<Feature> allowed) {
        Dice dice = new Dice(seed);
        int share = dice.pick(List.of(30, 50, 70, 100));
        Set<Feature> features = EnumSet.noneOf(Feature.class);
        for (Feature feature : Feature.values()) {
            if (dice.percent(share) && allowed.contains(feature)) {
                features.add(feature);
            }
        }
        if (family == Family.GRID || family == Family.GROUPS) {
            features.retainAll(Set.of(Feature.LIBRARY));
        }
        World world = new World(dice, features);
        Code members = switch (family) {
            case LANGUAGE -> new LanguageKernel(world).write();
            case LOOP_NEST -> new LoopNestKernel(world).write();
            case BOUNDS -> new BoundsKernel(dice).write();
            case GRID -> new GridKernel(world).write();
            case SPELLINGS -> new SpelledKernel(world).write();
            case GROUPS -> new GroupKernel(world).write();
        };
        String name = "Seed" + seed;
        return new Specimen(name, Code.of("""
                import com.aparapi.Kernel;
                import dev.kernlift.fuzz.subject.*;
                import java.util.*;
                import java.util.concurrent.atomic.*;
                import java.util.function.*;
                public class # extends Kernel implements # {
                #
                }""", name, family == Family.GROUPS ? "Phased" : "Subject", members),
                family == Family.LANGUAGE ? LanguageKernel.BODIES : 1);
    }
}
