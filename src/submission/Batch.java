import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Calls the compiler once for each file named on the command line. A file holds the compiler's
 * arguments, separated by null characters, and is deleted if the compiler succeeds.
 */
class Batch {
    public static void main(String[] jobs) throws Exception {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        for (String job : jobs) {
            String[] args = Files.readString(Path.of(job)).split("\0");
            if (com.sun.tools.javac.Main.compile(args, nowhere) == 0) {
                Files.delete(Path.of(job));
            }
        }
    }
}
