# bridge on KubeRay 1.7. This has not been run on Kubernetes; see docs/cluster.md.
#
#   kubectl create secret generic bridge \
#     --from-literal BRIDGE_TOKEN="$(openssl rand -hex 32)" --from-literal BRIDGE_SIGNING_KEY="$(openssl rand -hex 32)"
#   kubectl create secret generic bridge-ray --from-literal auth_token="$(openssl rand -hex 32)"
#   kubectl create secret generic bridge-storage --from-literal AWS_ACCESS_KEY_ID=... --from-literal AWS_SECRET_ACCESS_KEY=...
#   kubectl apply -f cluster.yaml
#
# Clients then use BRIDGE_URL=http://bridge-gateway:8007.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: bridge
spec:
  rayVersion: 2.61.0
  authOptions: {mode: token, secretName: bridge-ray}
  enableInTreeAutoscaling: true
  autoscalerOptions: {version: v2, idleTimeoutSeconds: 60}
  headGroupSpec:
    rayStartParams: {num-cpus: "0", disable-usage-stats: "true"}
    template:
      spec:
        enableServiceLinks: false
        volumes:
          - {name: ray-logs, emptyDir: {}}
        containers:
          - name: ray-head
            image: &image YOUR-REGISTRY/bridge-ray
            resources: {requests: {cpu: "2", memory: 8Gi}, limits: {memory: 8Gi}}
            volumeMounts: &ray-sockets
              - {name: ray-logs, mountPath: /tmp/ray}
          # Beside the head, since a Ray driver needs the sockets of a Ray process on its own machine.
          - name: gateway
            image: *image
            args: [serve, inkscape, impress, gimp, --ray, "127.0.0.1:6379", --nodes, "2", --gateways, "2"]
            env:
              - {name: BRIDGE_STORAGE, value: "s3://YOUR-BUCKET/bridge"}
              - {name: BRIDGE_PROVIDER, value: local}
              - {name: BRIDGE_WARM, value: "4"}
              - {name: BRIDGE_MAX, value: "48"}
              - {name: BRIDGE_ALLOWED_HOSTS, value: bridge-gateway}
              - {name: RAY_AUTH_MODE, value: token}
              - name: RAY_AUTH_TOKEN
                valueFrom: {secretKeyRef: {name: bridge-ray, key: auth_token}}
            envFrom:
              - secretRef: {name: bridge}
              - secretRef: {name: bridge-storage}
            ports:
              - {name: gateway, containerPort: 8007}
            resources: {requests: {cpu: "2", memory: 2Gi}, limits: {memory: 2Gi}}
            volumeMounts: *ray-sockets
  workerGroupSpecs:
    - groupName: nodes
      replicas: 2
      minReplicas: 1
      maxReplicas: 20
      rayStartParams: {resources: '"{\"bridge_node\": 1}"'}
      template:
        spec:
          enableServiceLinks: false
          hostUsers: false
          containers:
            - name: ray-worker
              image: *image
              envFrom:
                - secretRef: {name: bridge-storage}
              resources: {requests: {cpu: "12", memory: 48Gi}, limits: {memory: 48Gi}}
              # Each desktop is a sandbox of its own, which needs user namespaces and its own /proc.
              securityContext:
                procMount: Unmasked
                seccompProfile: {type: Unconfined}
                appArmorProfile: {type: Unconfined}
---
apiVersion: v1
kind: Service
metadata:
  name: bridge-gateway
spec:
  selector: {ray.io/cluster: bridge, ray.io/node-type: head}
  ports:
    - {port: 8007, targetPort: gateway}
