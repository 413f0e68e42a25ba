"""The chapters of the course."""

#: Number -> (name of the notebook without ".ipynb", title).
CHAPTERS = {
    "00": ("00_linear_baseline", "The linear baseline"),
    "01": ("01_nearest_neighbor", "Nearest neighbor"),
    "02": ("02_k_nearest_neighbors", "k-nearest neighbors"),
    "03": ("03_class_prototypes", "Class prototypes"),
    "04": ("04_rbf_features", "From prototypes to RBF features"),
    "05": ("05_kernel_trick", "The kernel trick"),
    "06": ("06_kernels_and_bandwidth", "Common kernels and the bandwidth"),
    "07": ("07_valid_kernels", "Gram matrices and valid kernels"),
    "08": ("08_support_vector_machines", "Support vector machines"),
    "09": ("09_choosing_a_similarity", "Choosing a distance or kernel"),
    "10": ("10_cost_and_scale", "Cost and scale"),
    "11": ("11_capstone", "Prototypes, kernels or a linear model?"),
}
