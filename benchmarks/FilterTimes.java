import java.util.Arrays;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.converters.ConverterUtils.DataSource;
import weka.filters.Filter;

/** Loads a file once, then prints the seconds that WEKA takes for each filter: FILE SCHEME... */
public class FilterTimes {
  public static void main(String[] args) throws Exception {
    Instances data = new DataSource(args[0]).getDataSet();
    for (String scheme : Arrays.copyOfRange(args, 1, args.length)) {
      String[] arguments = Utils.splitOptions(scheme);
      Filter filter =
          (Filter) Utils.forName(Filter.class, arguments[0], Arrays.copyOfRange(arguments, 1, arguments.length));
      data.setClassIndex(scheme.contains(".supervised.") ? data.numAttributes() - 1 : -1);
      System.gc();
      long start = System.nanoTime();
      filter.setInputFormat(data);
      Filter.useFilter(data, filter);
      System.out.println((System.nanoTime() - start) / 1e9);
    }
  }
}
