package sheepdog.sim;

/** A stand-in for the class of this name in the course's simulator. */
public abstract class Player {
    public int id;

    public abstract void init(int nblacks, boolean mode);

    public abstract Point move(Point[] dogs, Point[] sheeps);
}
