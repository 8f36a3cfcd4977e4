package llm;

/** Says in a sentence or two why a model cannot be used. */
final class ModelException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ModelException(String message) {
        super(message);
    }

    ModelException(String message, Throwable cause) {
        super(message, cause);
    }

    static ModelException damaged(Object file, String why) {
        return new ModelException(file + " is damaged: " + why + ". Delete it, and download it again.");
    }
}
