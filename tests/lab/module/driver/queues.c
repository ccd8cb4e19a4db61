// SPDX-License-Identifier: GPL-2.0
/* Just enough of the verbs for ib_mad: QP0 and QP1, their completion queue, and address handles. */
#include "driver.h"

#define GRH_VERSION 6
#define GRH_NEXT_HEADER_IBA 0x1b

struct protection_domain {
	struct ib_pd ib;
};

struct address {
	struct ib_ah ib;
	struct rdma_ah_attr attr;
};

struct completion_queue {
	struct ib_cq ib;
	struct list_head completed;
	bool armed;
};

struct queue_pair {
	struct ib_qp ib;
	struct lab_port *port;
	struct list_head posted_receives;
};

/* A work request, from its posting until its completion is polled. */
struct work {
	struct list_head list;
	struct ib_wc wc;
	struct ib_sge buffer;
};

#define to_address(ah) container_of(ah, struct address, ib)
#define to_completion_queue(cq) container_of(cq, struct completion_queue, ib)
#define to_queue_pair(qp) container_of(qp, struct queue_pair, ib)

static void *buffer_of(const struct ib_sge *sge)
{
	return (void *)(uintptr_t)sge->addr;
}

static void free_works(struct list_head *works)
{
	struct work *work, *next;

	list_for_each_entry_safe(work, next, works, list)
		kfree(work);
}

static int keep_no_pd_state(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static int create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	to_address(ah)->attr = *init->ah_attr;
	/* That reference is the caller's, and must not come back out of query_ah. */
	to_address(ah)->attr.grh.sgid_attr = NULL;
	return 0;
}

static int query_ah(struct ib_ah *ah, struct rdma_ah_attr *attr)
{
	*attr = to_address(ah)->attr;
	return 0;
}

static int destroy_ah(struct ib_ah *ah, u32 flags)
{
	return 0;
}

#if HAVE_LINUX(6, 12)
static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr, struct uverbs_attr_bundle *unused)
#else
static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr, struct ib_udata *unused)
#endif
{
	INIT_LIST_HEAD(&to_completion_queue(cq)->completed);
	cq->cqe = attr->cqe;
	return 0;
}

static int destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	free_works(&to_completion_queue(cq)->completed);
	return 0;
}

static int poll_cq(struct ib_cq *cq, int limit, struct ib_wc *wc)
{
	struct list_head *completed = &to_completion_queue(cq)->completed;
	int count;

	guard(spinlock_irqsave)(&iblab_lock);
	for (count = 0; count < limit && !list_empty(completed); count++) {
		struct work *work = list_first_entry(completed, struct work, list);

		wc[count] = work->wc;
		list_del(&work->list);
		kfree(work);
	}
	return count;
}

static int req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	struct completion_queue *queue = to_completion_queue(cq);

	guard(spinlock_irqsave)(&iblab_lock);
	queue->armed = true;
	return flags & IB_CQ_REPORT_MISSED_EVENTS && !list_empty(&queue->completed);
}

static void complete_work(struct ib_cq *cq, struct work *work)
{
	struct completion_queue *queue = to_completion_queue(cq);

	list_move_tail(&work->list, &queue->completed);
	if (queue->armed) {
		queue->armed = false;
		cq->comp_handler(cq, cq->cq_context);
	}
}

static struct work *new_work(struct ib_qp *qp, struct ib_cqe *cqe, enum ib_wc_opcode opcode)
{
	struct work *work = kzalloc(sizeof(*work), GFP_ATOMIC);

	if (!work)
		return NULL;
	INIT_LIST_HEAD(&work->list);
	work->wc = (struct ib_wc) { .wr_cqe = cqe, .opcode = opcode, .qp = qp, .port_num = qp->port };
	return work;
}

static int create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct queue_pair *pair = to_queue_pair(qp);

	if (attr->qp_type != IB_QPT_SMI && attr->qp_type != IB_QPT_GSI)
		return -EOPNOTSUPP;
	qp->qp_num = attr->qp_type == IB_QPT_SMI ? 0 : 1;
	pair->port = hardware_port(qp->device, attr->port_num);
	INIT_LIST_HEAD(&pair->posted_receives);

	guard(spinlock_irqsave)(&iblab_lock);
	host_port(pair->port)->qps[qp->qp_num] = pair;
	return 0;
}

#if !HAVE_LINUX(6, 1)
/* Here the driver allocates and frees a QP, where ib_core later does. */
static struct ib_qp *allocate_qp(struct ib_pd *pd, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct queue_pair *pair = kzalloc(sizeof(*pair), GFP_KERNEL);
	int error;

	if (!pair)
		return ERR_PTR(-ENOMEM);
	pair->ib.device = pd->device;
	error = create_qp(&pair->ib, attr, udata);
	if (error) {
		kfree(pair);
		return ERR_PTR(error);
	}
	return &pair->ib;
}
#endif

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	return 0;
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	struct queue_pair *pair = to_queue_pair(qp);

	guard(spinlock_irqsave)(&iblab_lock);
	host_port(pair->port)->qps[qp->qp_num] = NULL;
	free_works(&pair->posted_receives);
	if (!HAVE_LINUX(6, 1))
		kfree(pair);
	return 0;
}

/* ib_mad posts one request at a time, and a receive has one buffer. */
static int post_recv(struct ib_qp *qp, const struct ib_recv_wr *request, const struct ib_recv_wr **bad)
{
	struct work *work = new_work(qp, request->wr_cqe, IB_WC_RECV);

	*bad = request;
	if (!work)
		return -ENOMEM;
	work->buffer = request->sg_list[0];

	guard(spinlock_irqsave)(&iblab_lock);
	list_add_tail(&work->list, &to_queue_pair(qp)->posted_receives);
	return 0;
}

/* The tail of an Omni-Path jumbo MAD is cut off. */
static void gather(struct packet *packet, const struct ib_send_wr *request)
{
	size_t filled = 0;
	int index;

	for (index = 0; index < request->num_sge; index++) {
		const struct ib_sge *piece = &request->sg_list[index];
		size_t length = min_t(size_t, piece->length, sizeof(packet->mad) - filled);

		memcpy((u8 *)&packet->mad + filled, buffer_of(piece), length);
		filled += length;
	}
}

static void address_packet(struct packet *packet, const struct lab_port *port, const struct ib_ud_wr *request)
{
	const struct rdma_ah_attr *attr = &to_address(request->ah)->attr;

	packet->dlid = rdma_ah_get_dlid(attr);
	packet->sl = rdma_ah_get_sl(attr);
	packet->pkey = request->pkey_index < PKEY_COUNT ? be16_to_cpu(port->pkeys[request->pkey_index]) : 0;
	packet->has_grh = rdma_ah_get_ah_flags(attr) & IB_AH_GRH;
	if (!packet->has_grh)
		return;
	packet->grh = (struct ib_grh) {
		.version_tclass_flow = cpu_to_be32(GRH_VERSION << 28),
		.next_hdr = GRH_NEXT_HEADER_IBA,
		.hop_limit = attr->grh.hop_limit,
		.sgid.global = { port->assigned.gid_prefix, cpu_to_be64(port_guid(port)) },
		.dgid = attr->grh.dgid,
	};
}

/* A Q_Key with its top bit set, as ib_mad and umad give it, means the sending QP's own. */
static bool destination_accepts(const struct ib_qp *qp, const struct ib_ud_wr *request)
{
	if (request->remote_qpn != qp->qp_num)
		return false;
	return qp->qp_num == 0 || request->remote_qkey & IB_QP_SET_QKEY;
}

static int post_send(struct ib_qp *qp, const struct ib_send_wr *request, const struct ib_send_wr **bad)
{
	struct work *work = new_work(qp, request->wr_cqe, IB_WC_SEND);
	struct lab_port *port = to_queue_pair(qp)->port;
	struct packet packet = { .qp = qp->qp_num };
	int error;

	*bad = request;
	if (!work)
		return -ENOMEM;
	gather(&packet, request);

	guard(spinlock_irqsave)(&iblab_lock);
	address_packet(&packet, port, ud_wr(request));
	error = destination_accepts(qp, ud_wr(request)) ? iblab_send(port, &packet) : 0;
	if (error)
		kfree(work);
	else
		complete_work(qp->send_cq, work);
	return error;
}

/* A datagram that finds no buffer is dropped. One that does goes after the room for a GRH. */
void queues_receive(struct lab_port *port, const struct packet *packet, u16 pkey_index)
{
	struct queue_pair *pair = host_port(port)->qps[packet->qp];
	struct work *work = pair ? list_first_entry_or_null(&pair->posted_receives, struct work, list) : NULL;
	void *buffer;

	if (!work)
		return;
	buffer = buffer_of(&work->buffer);
	memcpy(buffer, &packet->grh, sizeof(packet->grh));
	memcpy(buffer + sizeof(packet->grh), &packet->mad, sizeof(packet->mad));
	work->wc.byte_len = sizeof(packet->grh) + sizeof(packet->mad);
	work->wc.src_qp = packet->qp;
	work->wc.slid = packet->slid;
	work->wc.sl = packet->sl;
	work->wc.pkey_index = pkey_index;
	work->wc.wc_flags = packet->has_grh ? IB_WC_GRH : 0;
	complete_work(pair->ib.recv_cq, work);
}

/* ib_core offers a device to ib_mad only if it has these three, though ib_mad calls none. */
static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 address, int access,
#if HAVE_LINUX(7, 0)
				 struct ib_dmah *handle,
#endif
				 struct ib_udata *udata)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	return -EOPNOTSUPP;
}

const struct ib_device_ops queue_operations = {
	.alloc_pd = keep_no_pd_state,
	.dealloc_pd = keep_no_pd_state,
	.create_ah = create_ah,
	.query_ah = query_ah,
	.destroy_ah = destroy_ah,
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,
#if HAVE_LINUX(6, 1)
	.create_qp = create_qp,
	INIT_RDMA_OBJ_SIZE(ib_qp, queue_pair, ib),
#else
	.create_qp = allocate_qp,
#endif
	.modify_qp = modify_qp,
	.destroy_qp = destroy_qp,
	.post_send = post_send,
	.post_recv = post_recv,
	.get_dma_mr = get_dma_mr,
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,
	INIT_RDMA_OBJ_SIZE(ib_pd, protection_domain, ib),
	INIT_RDMA_OBJ_SIZE(ib_ah, address, ib),
	INIT_RDMA_OBJ_SIZE(ib_cq, completion_queue, ib),
};
