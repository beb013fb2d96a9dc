import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.thrift.TUGIContainingTransport;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's own metastore on one address: its main class would listen on all. Arguments: host, port. */
public class Metastore {
    public static void main(String[] arguments) throws Exception {
        HiveConf settings = new HiveConf(HiveMetaStore.HMSHandler.class);
        IHMSHandler handler =
            RetryingHMSHandler.getProxy(settings, new HiveMetaStore.HMSHandler("test", settings, false), false);
        TServerSocket socket = new TServerSocket(new InetSocketAddress(arguments[0], Integer.parseInt(arguments[1])));
        TThreadPoolServer server = new TThreadPoolServer(new TThreadPoolServer.Args(socket)
            .processor(new TUGIBasedProcessor<>(handler))
            .transportFactory(new TUGIContainingTransport.Factory()));
        System.out.println("the metastore is listening");
        server.serve();
    }
}
