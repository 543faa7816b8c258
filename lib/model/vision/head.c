/* Tells a detector's family and layout from its description and the shapes of its outputs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "head.h"

#include <math.h>
#include <string.h>

#define BOX 4
/* A box, a score and a class. */
#define STATED_ROW 6
#define ANCHORS_OF_V5 3
#define FIRST_STRIDE 8
#define MOST_NUMBERS (1 << 28)

gchar *
gst_gpu_describe_outputs (const GstGpuSession *session, const GstGpuTensor *outputs)
{
  GString *list = g_string_new (NULL);

  for (gsize i = 0; i < session->n_outputs; i++)
    gst_gpu_shape_describe (&outputs[i].info, session->outputs[i].name, list);
  return g_string_free (list, FALSE);
}

gboolean
gst_gpu_output_is_readable (const GstGpuTensorInfo *info)
{
  return info->kind == GST_GPU_NUMBER_KIND_FLOAT && info->bits <= 32 && info->rank >= 2 &&
      info->shape[0] == 1 && info->size / (info->bits / 8) <= MOST_NUMBERS;
}

gfloat
gst_gpu_output_get (const GstGpuTensorInfo *info, const guint8 *data, gsize index)
{
  if (info->bits == 32)
    return ((const gfloat *) data)[index];

  guint half = ((const guint16 *) data)[index], fraction = half & 0x3ff;
  gint exponent = (gint) (half >> 10) & 0x1f;
  gfloat size = exponent == 0x1f
      ? (fraction ? NAN : INFINITY)
      : ldexpf ((gfloat) (exponent ? fraction + 0x400 : fraction), MAX (exponent, 1) - 25);
  return half & 0x8000 ? -size : size;
}

static gboolean
is_table (const GstGpuTensorInfo *info)
{
  return gst_gpu_output_is_readable (info) && info->rank == 3 && info->shape[1] <= MOST_NUMBERS &&
      info->shape[2] <= MOST_NUMBERS;
}

static gint
count_cells (gint size, gint stride)
{
  return (size + stride - 1) / stride;
}

/* Whether three or more levels of grids, from a stride of `first` on, have that many cells. */
static gboolean
is_pyramid (const GstGpuHead *self, gint64 count, gint first)
{
  gint64 sum = 0;

  for (gint stride = first; stride <= 8 * FIRST_STRIDE; stride *= 2) {
    sum += (gint64) count_cells (self->width, stride) * count_cells (self->height, stride);
    if (sum == count && stride >= 4 * FIRST_STRIDE)
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_grid (const GstGpuHead *self, gint64 count)
{
  return is_pyramid (self, count, FIRST_STRIDE) || is_pyramid (self, count, FIRST_STRIDE / 2);
}

void
gst_gpu_head_locate (const GstGpuHead *head, gint row, gint *x, gint *y, gint *stride)
{
  for (*stride = FIRST_STRIDE;; *stride *= 2) {
    gint across = count_cells (head->width, *stride), down = count_cells (head->height, *stride);

    if (row < across * down) {
      *x = row % across;
      *y = row / across;
      return;
    }
    row -= across * down;
  }
}

static gint
find_output (const GstGpuSession *session, const gchar *name)
{
  for (gsize i = 0; i < session->n_outputs; i++) {
    if (g_str_has_suffix (session->outputs[i].name, name))
      return (gint) i;
  }
  return -1;
}

/* A file with a line too many or too few must not make the outputs read in another way. */
static gint
count_classes (const GstGpuDescription *description)
{
  return description->n_named ? description->n_named : (gint) description->labels->len;
}

/* Other detectors have two such outputs too, in pixels, so something more must speak for DETR. */
static gboolean
find_detr_pair (GstGpuHead *self, const GstGpuHeadHints *hints, const GstGpuTensor *outputs)
{
  const GstGpuDescription *description = hints->description;
  gint table = find_output (hints->session, "logits"),
       boxes = find_output (hints->session, "boxes");

  if (table < 0 && !description->is_from_hub && hints->decoder != GST_GPU_DECODER_DETR)
    return FALSE;
  if (hints->session->n_outputs == 2 && boxes < 0)
    boxes = table < 0 ? is_table (&outputs[1].info) && outputs[1].info.shape[2] == BOX : !table;
  if (hints->session->n_outputs == 2)
    table = !boxes;
  if (table < 0 || boxes < 0 || !is_table (&outputs[table].info) ||
      !is_table (&outputs[boxes].info) || outputs[boxes].info.shape[2] != BOX ||
      outputs[boxes].info.shape[1] != outputs[table].info.shape[1])
    return FALSE;

  gint n_scores = (gint) outputs[table].info.shape[2];
  self->family = GST_GPU_DECODER_DETR;
  self->table = table;
  self->boxes_apart = boxes;
  self->n_rows = (gint) outputs[table].info.shape[1];
  self->n_columns = BOX + n_scores;
  self->relative = TRUE;
  self->scoring = description->scoring                  ? description->scoring
      : n_scores == (gint) description->labels->len + 1 ? GST_GPU_SCORING_SOFTMAX
                                                        : GST_GPU_SCORING_SIGMOID;
  return TRUE;
}

/* Ultralytics' RT-DETR, which has had a score for each class, and later the class's number. */
static gboolean
find_detr_table (GstGpuHead *self, const GstGpuDescription *description)
{
  self->family = GST_GPU_DECODER_DETR;
  self->relative = TRUE;
  self->states_class = self->n_columns == STATED_ROW &&
      (description->names_its_head || count_classes (description) != STATED_ROW - BOX);
  return TRUE;
}

static gboolean
find_yolox (GstGpuHead *self, const GstGpuHeadHints *hints)
{
  self->family = GST_GPU_DECODER_YOLOX;
  self->has_objectness = self->needs_suppression = TRUE;
  self->boxes = hints->in_pixels ? GST_GPU_BOXES_CENTERED : GST_GPU_BOXES_IN_CELLS;
  return is_pyramid (self, self->n_rows, FIRST_STRIDE);
}

static void
find_extras (GstGpuHead *self, const GstGpuHeadHints *hints, const GstGpuTensor *outputs)
{
  const GstGpuDescription *description = hints->description;

  self->n_keypoints = description->n_keypoints;
  self->keypoint_size = description->keypoint_size;
  self->has_angle = description->has_angle;
  if (hints->session->n_outputs == 2 && gst_gpu_output_is_readable (&outputs[1].info) &&
      outputs[1].info.rank == 4 && outputs[1].info.size > 0) {
    self->prototypes = 1;
    self->n_weights = (gint) outputs[1].info.shape[1];
  }
}

static gint
count_extras (const GstGpuHead *self)
{
  return self->n_keypoints * self->keypoint_size + self->n_weights + self->has_angle;
}

/* The number of grid cells decides, and for unusual grids the number of labels. */
static gboolean
find_yolo (GstGpuHead *self, const GstGpuHeadHints *hints)
{
  const gint outer = self->n_rows, inner = self->n_columns, extras = count_extras (self);
  const gint labels = count_classes (hints->description), row = BOX + labels + extras;
  gboolean listed = hints->description->is_end_to_end;
  gboolean anchored = outer % ANCHORS_OF_V5 == 0 && is_grid (self, outer / ANCHORS_OF_V5);

  self->family = GST_GPU_DECODER_YOLO;
  self->needs_suppression = TRUE;
  if (!listed && !anchored &&
      (is_grid (self, inner) || (labels && outer == row && inner > outer))) {
    self->transposed = TRUE;
    self->n_rows = inner;
    self->n_columns = outer;
    return TRUE;
  }
  if (listed || (!anchored && !is_grid (self, outer) && inner == STATED_ROW + extras)) {
    self->needs_suppression = FALSE;
    self->states_class = TRUE;
    self->boxes = self->has_angle ? GST_GPU_BOXES_CENTERED : GST_GPU_BOXES_CORNERS;
    return inner == STATED_ROW + extras;
  }
  self->has_objectness = anchored || inner != row;
  return anchored || is_grid (self, outer) || (labels && inner == row + 1 && outer > inner);
}

static gboolean
find_layout (GstGpuHead *self, const GstGpuHeadHints *hints, const GstGpuTensor *outputs)
{
  const GstGpuDescription *description = hints->description;
  const GstGpuDecoder wanted = hints->decoder;

  if ((!wanted || wanted == GST_GPU_DECODER_DETR) && find_detr_pair (self, hints, outputs))
    return TRUE;
  /* A second table has a part of the answer, which would be lost. */
  if (!is_table (&outputs[0].info) || (hints->session->n_outputs > 1 && outputs[1].info.rank <= 3))
    return FALSE;

  self->n_rows = (gint) outputs[0].info.shape[1];
  self->n_columns = (gint) outputs[0].info.shape[2];
  if (wanted == GST_GPU_DECODER_DETR || (!wanted && description->is_detr))
    return find_detr_table (self, description);
  if (wanted == GST_GPU_DECODER_YOLOX ||
      (!wanted && !description->is_from_ultralytics && is_grid (self, self->n_rows) &&
          !is_grid (self, self->n_columns)))
    return find_yolox (self, hints);
  find_extras (self, hints, outputs);
  return find_yolo (self, hints);
}

/* In a file, a spare line may be a header, which would give each class its neighbour's label. */
static gboolean
check_labels (const GstGpuHead *self, const GstGpuDescription *description, GError **error)
{
  gint softmax = self->scoring == GST_GPU_SCORING_SOFTMAX;

  if (!self->states_class)
    return gst_gpu_description_check_labels (
        description, self->n_scores - softmax, description->labels_file ? 0 : softmax, error);
  return gst_gpu_description_check_labels (
      description, MAX (description->n_named, 1), description->n_named ? 0 : G_MAXINT, error);
}

gboolean
gst_gpu_head_find (GstGpuHead *head, const GstGpuHeadHints *hints, const GstGpuTensor *outputs,
    gint width, gint height, GError **error)
{
  static const gchar *const decoders[] = { "any decoder", "decoder=yolo", "decoder=yolox",
    "decoder=detr" };

  *head = (GstGpuHead){ .width = width,
    .height = height,
    .boxes_apart = -1,
    .prototypes = -1,
    .scoring = GST_GPU_SCORING_PLAIN };
  gboolean found = find_layout (head, hints, outputs);
  gboolean softmax = head->scoring == GST_GPU_SCORING_SOFTMAX;

  head->first_score = BOX + head->has_objectness;
  head->first_extra = head->n_columns - count_extras (head);
  head->n_scores = head->first_extra - head->first_score - head->states_class;
  found &= head->n_scores > softmax;
  if (found && check_labels (head, hints->description, error))
    return TRUE;

  g_autofree gchar *shapes = gst_gpu_describe_outputs (hints->session, outputs);
  if (found)
    g_prefix_error (error, "by its outputs, %s, ", shapes);
  else
    gst_gpu_refuse (error,
        "its outputs for %dx%d pixels, %s, do not fit %s; check decoder and labels, or run it with "
        "gpuinfer",
        width, height, shapes, decoders[hints->decoder]);
  return FALSE;
}

gboolean
gst_gpu_head_discover (GstGpuHead *head, GstGpuHeadHints *hints, const GstGpuTensor *outputs,
    gint width, gint height, GError **error)
{
  hints->in_pixels = FALSE;
  if (!gst_gpu_head_find (head, hints, outputs, width, height, error))
    return FALSE;

  if (head->family == GST_GPU_DECODER_YOLOX) {
    const guint8 *data = gst_gpu_tensor_on_host (outputs, FALSE, error);
    gsize rightmost = (gsize) (count_cells (width, FIRST_STRIDE) - 1) * head->n_columns;

    if (!data)
      return FALSE;
    hints->in_pixels = gst_gpu_output_get (&outputs->info, data, rightmost) > width / 2.0;
    if (hints->in_pixels && !hints->decoder)
      return gst_gpu_refuse (error,
          "its output is that of YOLOX with decoded boxes and of YOLOv6 alike, which take "
          "different "
          "pictures; set decoder to yolox or yolo");
  }
  hints->decoder = head->family;
  return TRUE;
}
