# A patch for daemonset.yaml: a container that writes the metrics for node_exporter. See docs/kubernetes.md.
spec:
  template:
    spec:
      containers:
        # Named first, so that it stays the one that `kubectl exec` and `kubectl logs` choose.
        - name: nodedescd
        - name: metrics
          image: localhost/nodedescd:latest
          imagePullPolicy: IfNotPresent
          args: ["status", "--prometheus", "--textfile", "/textfile/nodedescd.prom", "--interval", "60"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            # The collector's directory often belongs to its own user.
            capabilities:
              drop: ["ALL"]
              add: ["DAC_OVERRIDE"]
            # Under SELinux, an ordinary container may use neither of the node's directories.
            seLinuxOptions:
              type: spc_t
          resources:
            requests:
              cpu: 1m
              memory: 8Mi
            limits:
              memory: 64Mi
          volumeMounts:
            - name: run
              mountPath: /run/nodedescd
              readOnly: true
            - name: textfile
              mountPath: /textfile
      volumes:
        # node_exporter's --collector.textfile.directory, as the node sees it.
        - name: textfile
          hostPath:
            path: /var/lib/prometheus/node-exporter
            type: DirectoryOrCreate
