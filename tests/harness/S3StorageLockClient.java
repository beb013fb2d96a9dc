package org.apache.hudi.aws.transaction.lock;

import com.amazonaws.auth.EnvironmentVariableCredentialsProvider;
import com.amazonaws.client.builder.AwsClientBuilder.EndpointConfiguration;
import com.amazonaws.services.s3.AmazonS3;
import com.amazonaws.services.s3.AmazonS3ClientBuilder;
import com.amazonaws.services.s3.model.AmazonS3Exception;
import com.amazonaws.services.s3.model.ObjectMetadata;
import com.amazonaws.services.s3.model.PutObjectRequest;
import com.amazonaws.services.s3.model.S3Object;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Properties;
import org.apache.hudi.client.transaction.lock.StorageLockClient;
import org.apache.hudi.client.transaction.lock.models.*;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.Pair;

/**
 * Carries the two requests of Hudi's StorageBasedLockProvider, which loads a class of this name. The real one is in
 * hudi-aws, apart from Spark's bundle, and needs another AWS SDK. The lock's rules and its file stay Hudi's own.
 */
public class S3StorageLockClient implements StorageLockClient {
    private final Pair<String, String> place;
    private final AmazonS3 s3 = AmazonS3ClientBuilder.standard()
            .withEndpointConfiguration(new EndpointConfiguration(System.getProperty("lock.endpoint"), "us-east-1"))
            .withCredentials(new EnvironmentVariableCredentialsProvider())
            .withPathStyleAccessEnabled(true)
            .build();

    public S3StorageLockClient(String owner, String url, Properties settings) {
        place = StorageLockClient.parseBucketAndPath(url);
    }

    public Pair<LockGetResult, Option<StorageLockFile>> readCurrentLockFile() {
        if (!s3.doesObjectExist(place.getLeft(), place.getRight()))
            return Pair.of(LockGetResult.NOT_EXISTS, Option.empty());
        try (S3Object stored = s3.getObject(place.getLeft(), place.getRight())) {
            String version = stored.getObjectMetadata().getETag();
            return Pair.of(LockGetResult.SUCCESS, Option.of(StorageLockFile.createFromStream(stored.getObjectContent(), version)));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public Pair<LockUpsertResult, Option<StorageLockFile>> tryUpsertLockFile(StorageLockData next, Option<StorageLockFile> last) {
        byte[] body = StorageLockFile.toByteArray(next);
        ObjectMetadata headers = new ObjectMetadata();
        headers.setContentLength(body.length);
        PutObjectRequest put = new PutObjectRequest(place.getLeft(), place.getRight(), new ByteArrayInputStream(body), headers);
        if (last.isPresent())
            put.putCustomRequestHeader("If-Match", '"' + last.get().getVersionId() + '"');
        else
            put.putCustomRequestHeader("If-None-Match", "*");
        try {
            return Pair.of(LockUpsertResult.SUCCESS, Option.of(new StorageLockFile(next, s3.putObject(put).getETag())));
        } catch (AmazonS3Exception refusal) {
            if (refusal.getStatusCode() != 412)
                throw refusal;
            return Pair.of(LockUpsertResult.ACQUIRED_BY_OTHERS, Option.empty());
        }
    }

    /** Hudi asks only for the settings of its audit log, which is off. */
    public Option<String> readObject(String url, boolean looksFirst) {
        return Option.empty();
    }

    public boolean writeObject(String url, String content) {
        throw new UnsupportedOperationException();
    }

    public void close() {
        s3.shutdown();
    }
}
