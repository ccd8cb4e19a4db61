# A patch for daemonset.yaml: the ConfigMap nodedescd becomes /etc/nodedescd.toml. See docs/kubernetes.md.
spec:
  template:
    spec:
      containers:
        - name: nodedescd
          volumeMounts:
            - name: settings
              mountPath: /etc/nodedescd.toml
              subPath: nodedescd.toml
              readOnly: true
      volumes:
        - name: settings
          configMap:
            name: nodedescd
