# One process for all the pipelines of the ConfigMap. docs/deploying.md says what to fill in.
apiVersion: v1
kind: ConfigMap
metadata:
  name: hoodlet-pipelines
data:
  trips.properties: |
    path=s3://lake/trips
    brokers=kafka:9092
    topic=trips
    kafka.security.protocol=SASL_SSL
    kafka.sasl.mechanism=PLAIN
    kafka.sasl.username=hoodlet
    kafka.sasl.password=${KAFKA_PASSWORD}
    type=mor
    key=uuid
    order-by=ts
    partition-by=city
    dead-letters=s3://lake/dead-letters/trips
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hoodlet
spec:
  # Only one stream may read a topic into a table, so the old pod must end before the new one starts.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app: hoodlet
  template:
    metadata:
      labels:
        app: hoodlet
    spec:
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
      containers:
        - name: hoodlet
          image: registry.example.com/hoodlet:0.1.0
          command: [hoodlet]
          args:
            - run
            - /etc/hoodlet/trips.properties
            - --metrics=0.0.0.0:9464
            - --memory=512MiB
            - --threads=2
            - --log-format=json
          envFrom:
            - secretRef:
                name: hoodlet-secrets
          ports:
            - name: metrics
              containerPort: 9464
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 640Mi}
            limits: {memory: 640Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: pipelines, mountPath: /etc/hoodlet, readOnly: true}
            - {name: spill, mountPath: /tmp}
      volumes:
        - name: pipelines
          configMap: {name: hoodlet-pipelines}
        - name: spill
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: hoodlet
  labels:
    app: hoodlet
spec:
  # The page and the metrics are needed most when the pod is not ready.
  publishNotReadyAddresses: true
  selector:
    app: hoodlet
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
