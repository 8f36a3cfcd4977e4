package dev.kernlift.language;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Range;
import dev.kernlift.Kernlift;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The host's strings are data, of any length and number. */
class StringsTest {
    /** Few letters, so that searches succeed: both cases, white space, Latin-1, wider chars and a surrogate pair. */
    private static final String[] LETTERS = {"a", "A", "b", " ", "\t", "\u00e9", "\u00c9", "\u0131", "\ud801\udc00"};

    private static String[] texts(int count, long seed) {
        Random random = new Random(seed);
        return IntStream.range(0, count).mapToObj(n -> {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(7), 0, n % 2 == 0 ? 4 : LETTERS.length).forEach(k -> text.append(LETTERS[k]));
            return text.toString();
        }).toArray(String[]::new);
    }

    @Test
    void arraysOfStringsAreComparedAndSearched() {
        new Values() {
            private final String[] words = texts(1000, 1);

            @Override
            long value(int i) {
                String word = words[3 * i];
                String other = words[3 * i + 1].substring(words[3 * i + 1].length() / 2);
                long hash = mix(word.length(), word.hashCode());
                hash = mix(mix(hash, word.compareTo(other)), word.compareToIgnoreCase(other));
                hash = mix(mix(hash, word.indexOf(other)), word.lastIndexOf(other, i % 5));
                hash = mix(mix(hash, word.indexOf('b', i % 3 - 1)), word.lastIndexOf(0x10400));
                hash = mix(mix(hash, word.trim().length()), word.strip().concat(other).hashCode());
                hash = mix(hash, word.codePointCount(0, word.length()));
                return hash << 5 | (word.equals(other) ? 1 : 0) | (word.equalsIgnoreCase(other) ? 2 : 0)
                        | (word.startsWith(other) ? 4 : 0) | (word.endsWith(other) ? 8 : 0) | (word.isBlank() ? 16 : 0);
            }
        }.verify();
    }

    private static final class Letters extends Values {
        private String text;

        @Override
        long value(int i) {
            return switch (text) {
                case "one" -> 1;
                default -> text.charAt((int) ((long) i * (text.length() - 1) / SIZE)) + 7L * text.indexOf("b", i);
            };
        }
    }

    @Test
    void anotherTextIsNoOtherProgram() {
        Letters kernel = new Letters();
        long sources = IntStream.of(1, 2, 300, 70_000, 5).mapToObj(repeats -> {
            kernel.text = (repeats == 2 ? "\u0131b" : "ab").repeat(repeats);
            kernel.verify();
            return Kernlift.explain(kernel, Range.create(Values.SIZE)).split("OpenCL C:")[1];
        }).distinct().count();
        assertTrue(sources <= 2, sources + " sources, where one with proofs and one without would do");
        kernel.text = "one";
        kernel.verify();
    }

    @Test
    void exceptionsAreWordedAsTheJvmWordsThem() {
        for (String text : new String[] {"latin", "\u0131 wide"}) {
            new Values() {
                @Override
                long value(int i) {
                    return text.charAt(i == 9 ? 40 : 0);
                }
            }.verifyFault(9);
            new Values() {
                @Override
                long value(int i) {
                    return text.substring(2, i == 9 ? 1 : 3).length();
                }
            }.verifyFault(9);
        }
        new Values() {
            private final String[] words = texts(SIZE, 2);

            @Override
            long value(int i) {
                if (i == 11) {
                    throw new IllegalStateException("word " + i + " is <" + words[i] + ">");
                }
                return 0;
            }
        }.verifyFault(11);
    }
}
